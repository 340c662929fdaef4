import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load, save

from microexpr.core.errors import Code, InputError
from microexpr.models import store as store_module
from microexpr.models.model_file import read_model
from microexpr.models.store import ModelStore
from tests.models.tables import mdmo_table

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.safetensors"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "STARTER_PATH", FORMAT_1)
    return ModelStore(tmp_path / "data" / "models")


def altered(card=None, **arrays):
    with safe_open(FORMAT_1, "numpy") as file:
        text = json.dumps(json.loads(file.metadata()["microexpr_card"]) | (card or {}))
    arrays = load(FORMAT_1.read_bytes()) | arrays
    return save({k: v for k, v in arrays.items() if v is not None}, {"microexpr_card": text})


def test_a_stored_model_predicts_exactly_as_the_fitted_one(store, model):
    store.save(model)
    stored = store.get("lab")

    assert stored.card == model.card
    for vector in mdmo_table(seed=1, clips=12, signal=2).variants["mdmo"]:
        assert stored.classify(vector) == model.classify(vector)
        assert stored.is_familiar(vector) == model.is_familiar(vector)


def test_a_model_of_format_1_still_reads_the_same():
    model = read_model(FORMAT_1)
    vector = np.r_[np.arange(36) // 4 == 1, np.ones(36)]

    assert model.classify(vector).probabilities == pytest.approx(
        {"negative": 0.008385, "others": 0.980638, "positive": 0.010977}, abs=1e-6
    )
    assert model.card.classes == {"negative": 4, "others": 4, "positive": 4}


def test_reading_does_not_create_the_folder(store):
    assert [card.name for card in store.cards()] == ["starter"]
    assert not store.folder.parent.exists()


def test_an_unknown_name_lists_the_known_ones(store, model):
    store.save(model)
    with pytest.raises(InputError, match="starter, lab") as raised:
        store.get("labs")
    assert (raised.value.code, raised.value.field) == (Code.BAD_OPTION, "model")


def test_saving_replaces_a_model_only_when_asked(store, model):
    store.save(model)
    other = read_model(FORMAT_1).renamed("lab")

    with pytest.raises(InputError, match="exists"):
        store.save(other)
    assert store.get("lab").card == model.card
    store.save(other, overwrite=True)
    assert store.get("lab").card == other.card
    assert [path.name for path in store.folder.iterdir()] == ["lab.safetensors"]


def test_a_name_taken_during_the_write_is_not_overwritten(store, model, monkeypatch):
    def slower_than_a_rival(_):
        (store.folder / "lab.safetensors").write_bytes(FORMAT_1.read_bytes())
        return b"late"

    monkeypatch.setattr(store_module, "model_bytes", slower_than_a_rival)
    with pytest.raises(InputError, match="exists"):
        store.save(model)
    assert store.get("lab").card.subjects == 4


@pytest.mark.parametrize("name", ["../lab", "a/b", "a\\b", "", ".", "..", "lab\n", "x" * 300])
def test_a_name_cannot_leave_the_folder(store, model, name):
    store.folder.mkdir(parents=True)
    outside = store.folder.parent / "lab.safetensors"
    outside.write_bytes(FORMAT_1.read_bytes())

    with pytest.raises(InputError, match="can't name a model"):
        store.save(model.renamed(name), overwrite=True)
    for use in (store.get, store.export, store.delete):
        with pytest.raises(InputError, match="no model named"):
            use(name)
    assert outside.read_bytes() == FORMAT_1.read_bytes()


def test_the_starter_stays(store, model):
    with pytest.raises(InputError, match="can't be replaced"):
        store.save(model.renamed("starter"), overwrite=True)
    with pytest.raises(InputError, match="can't be deleted"):
        store.delete("starter")


def test_a_model_travels_as_one_file(store, model, tmp_path):
    store.save(model)
    file = tmp_path / "sent"
    file.write_bytes(store.export("lab"))
    store.delete("lab")

    assert store.names() == ["starter"]
    assert store.import_file(file) == model.card
    assert store.import_file(file, name="theirs.v2").name == "theirs.v2"
    assert store.get("theirs.v2").classify(np.ones(72)).model == "theirs.v2"


def test_a_damaged_file_hides_no_other_model_and_can_be_deleted(store, model, caplog):
    store.save(model)
    (store.folder / "broken.safetensors").write_bytes(b"broken")

    assert [card.name for card in store.cards()] == ["starter", "lab"]
    assert "broken.safetensors" in caplog.text
    store.delete("broken")
    assert store.names() == ["starter", "lab"]


BAD_FILES = {
    "damaged": lambda: FORMAT_1.read_bytes()[:-10],
    "not a safetensors": lambda: pickle.dumps({"svm": 1}),
    "is damaged": bytes,
    "another program": lambda: save({"weight": np.ones(3)}),
    "format 2.*upgrade": lambda: altered({"format_version": 2, "svm": "new"}),
    "card is damaged.*svm": lambda: altered({"svm": {"encoding": "cartesian"}}),
    "lacks the array 'vectors'": lambda: altered(vectors=None),
    r"\(2,\), not \(3,\)": lambda: altered(intercepts=np.ones(2)),
    "NaN": lambda: altered(intercepts=np.full(3, np.nan)),
    "not positive": lambda: altered(spread=np.zeros(72)),
    "float64": lambda: altered(intercepts=np.ones(3, np.int8)),
}


@pytest.mark.parametrize("reason", BAD_FILES)
def test_a_bad_file_is_refused_with_its_reason(store, tmp_path, reason):
    file = tmp_path / "model"
    file.write_bytes(BAD_FILES[reason]())

    with pytest.raises(InputError, match=reason) as raised:
        store.import_file(file)
    assert raised.value.code is Code.BAD_MODEL
    assert not store.folder.exists()
