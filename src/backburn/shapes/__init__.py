"""Five production problems, one module each. Make them by id, as `backburn/Pricing-v0`."""
