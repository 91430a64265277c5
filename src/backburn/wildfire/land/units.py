"""English units in SI, for the equations that are published in them."""

FOOT = 0.3048
MILE = 1609.344
CHAIN = 20.1168
MILE_PER_HOUR = 0.44704
POUND = 0.45359237
TON_PER_ACRE = 2000 * POUND / 4046.8564224  # in kg/m²
BTU = 1.05505585  # in kJ
GALLON = 3.785411784  # in litres
