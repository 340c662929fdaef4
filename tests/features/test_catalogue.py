import pytest

from microexpr.core.errors import InputError
from microexpr.core.features.catalogue import CATALOGUE, HoofRois, HoofWhole, LbpTop, parse_features
from microexpr.core.options import Options


@pytest.mark.parametrize(
    "feature", [*(kind() for kind in CATALOGUE.values()), LbpTop(frames=70, uniform=False)]
)
def test_a_feature_is_read_back_from_its_name(feature):
    assert parse_features(str(feature)) == {str(feature): feature}


def test_features_with_the_same_settings_are_told_apart():
    assert len({HoofWhole(), HoofRois()}) == 2


def test_a_list_and_a_text_ask_for_the_same():
    assert Options(features=["mdmo", "bi_woof"]) == Options(features="mdmo, bi_woof,mdmo")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("hog", "'hog' is no feature. The features are mdmo, hoof_whole"),
        ("mdmo,", "'' is no feature"),
        ("hoof_rois:bins=11", "hoof_rois's bins: .* 10"),
        ("hoof_rois:bins", "hoof_rois's bins: .* integer"),
        ("lbp_top:neighbours=6", "give 4 or 8"),
        ("flow_grid:frames=70", "no such setting; it has blocks"),
        (",".join(f"mdmo:frames={n}" for n in range(2, 103)), "at most 100"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_request_says_what_is_possible(text, reason):
    with pytest.raises(InputError, match=reason) as raised:
        Options.checked(features=text)
    assert raised.value.field == "features"
