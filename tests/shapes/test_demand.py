from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

from backburn.kit.errors import InputError, InputWarning
from backburn.shapes.pricing import PricingEnv

pytestmark = pytest.mark.filterwarnings("error::backburn.kit.errors.InputWarning")
EXAMPLE = Path(__file__).parents[2] / "examples/shapes/sales.csv"
# 20% buy at 10 and 10% at 14, so at 12 the odds are 1 to 6.
PLAIN = "price,impressions,units\n10,2000,400\n14,1500,150\n"
ELASTICITY = (logit(0.2) - logit(0.1)) / 4 * 12 * 6 / 7


def fitted(path, **arguments):
    return PricingEnv(sales=path, **arguments).products


def test_known_demand_is_recovered(saved):
    rng, lines = np.random.default_rng(0), ["when (time),price,rival price,visits,qty"]
    for hour in range(1_500):
        price, rival = rng.uniform(30, 50), rng.uniform(35, 45)
        willing = 25 + 0.5 * (rival - 40) + 4 * np.cos(2 * np.pi * (hour - 17) / 24)
        units = (willing + rng.logistic(0, 8, 300) > price).sum()
        lines.append(f"{datetime(2025, 1, 1) + timedelta(hours=hour)},{price},{rival},300,{units}")
    (product,) = fitted(saved("\n".join(lines)))
    assert product.spread == pytest.approx(8, rel=0.03)
    assert product.conversion == pytest.approx(expit((25 - product.price) / 8), rel=0.02)
    assert product.competitor_pull == pytest.approx(0.5, abs=0.04)
    assert (product.daily_swing, product.peak_hour) == pytest.approx((4, 17), abs=0.2)


def test_the_example_gives_back_the_products_that_it_was_drawn_from(earned):
    env = PricingEnv(sales=EXAMPLE)
    assert {p.name: p.elasticity for p in env.products} == pytest.approx(
        {"mug": 1.8, "lamp": 2.5}, rel=0.06
    )
    assert env.assets == (str(EXAMPLE),) and earned(env, "dp") > earned(env, "bad")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8"),
        (PLAIN, "utf-8-sig"),
        (PLAIN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("Menge;Preis (€);Besucher\n400;10,00 €;2.000\n\n150;14,- €;1.500\n", "cp1252"),
        (
            'Report\n\nUnits Sold,Unit Price,Views\n400,$10.00,"2,000"\n150,$14.00,"1,500"\n',
            "utf-8",
        ),
        ("price,sessions,orders\nUSD 10,2 000,400\n14 kr.,1 500,150\nTotal,3 500,550\n", "utf-8"),
        (
            "day,sku,price,views,sales,qty\n1,Tea,10,2000,4000,400\n2,TEA,14,1500,2100,150\n",
            "utf-8",
        ),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(saved, text, encoding):
    (product,) = fitted(saved(text, encoding))
    assert (product.price, product.conversion) == pytest.approx((12, 1 / 7))
    assert product.elasticity == pytest.approx(ELASTICITY)


def test_thousands_in_a_price(saved):
    (product,) = fitted(saved('price,views,units\n"$1,000",2000,400\n"$1,400",1500,150\n'))
    assert (product.price, product.elasticity) == pytest.approx((1_200, ELASTICITY))


def test_columns_can_be_named(saved):
    path = saved(PLAIN.replace("price,impressions,units", "a,b,c"))
    with pytest.raises(InputError, match="no column gives the price"):
        fitted(path)
    with pytest.raises(InputError, match="no column 'z'"):
        fitted(path, columns={"price": "z"})
    (product,) = fitted(path, columns={"price": "A", "impressions": "b", "units": "c"})
    assert product.elasticity == pytest.approx(ELASTICITY)


def test_single_orders_are_added_up_by_day_with_the_days_that_had_none(saved):
    rng, lines = np.random.default_rng(1), []
    for day in range(600):
        price = (16, 20, 24)[day // 20 % 3]
        for minute in rng.integers(1_440, size=rng.poisson(3 * np.exp(-(price - 20) / 10))):
            moment = datetime(2024, 1, 1) + timedelta(days=day, minutes=int(minute))
            lines.append(f"{moment:%d/%m/%Y %H:%M},{price},1")
    with pytest.warns(InputWarning, match="no column gives the impressions"):
        (product,) = fitted(saved("\n".join(["date,price,quantity", *rng.permutation(lines)])))
    assert product.elasticity == pytest.approx(2, abs=0.35)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("10,100,20\n10,100,30", "its price is always 10"),
        ("10,100,20\n12,100,30", "do not fall as its price rises"),
        ("10,100,20\n12,100,20", "do not fall as its price rises"),
        ("10,100,0\n12,100,0", "never sold"),
        ("10,100,20\n12,100,0", "too few or too alike"),
        ("10,100,20\n12,100,130", "line 3, column 'units': '130' is more units than"),
        ("10,100,20.5\n12,100,10", "line 2, column 'units': '20.5' is not a count"),
        ("-10,100,20\n12,100,10", "negative price"),
        ("1.2k,100,20\n12,100,10", "line 2, column 'price': '1.2k' is not a number"),
    ],
)
def test_sales_that_cannot_show_demand_are_refused(saved, rows, cause):
    with pytest.raises(InputError, match=cause):
        fitted(saved(f"price,impressions,units\n{rows}\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("price,views,units\n10,100,20\n12,100,19\n", "little but noise"),
        ("price;views;units\n1.000 €;2000;400\n1.400 €;1500;150\n", "took '1.000' as 1;"),
        (f"{PLAIN}12,100,-1\n,100,5\n", "2 in all; the first is line 4"),
        ("item,price,views,units\na,10,2000,400\na,14,1500,150\nb,9,9,1\n", "'b'.*left out"),
        ("product,price,views,units\n,10,2000,400\n,14,1500,150\n", "'product': it is empty"),
        ("price,competitor,views,units\n10,9,2000,400\n14,13,1500,150\n", "moves with yours"),
    ],
)
def test_doubtful_sales_are_fitted_with_a_warning(saved, text, cause):
    with pytest.warns(InputWarning, match=cause):
        assert len(fitted(saved(text))) == 1
