"""Stored JSON, as other programs write it again."""

import json

import pytest

import cellsteer as cs


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_strategy_survives_a_program_with_one_kind_of_number(tmp_path, encoding):
    cs.Strategy([0, 0.25] * 5).save(path := tmp_path / "s.json")
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float)), encoding)
    assert cs.load_strategy(path).probabilities.tolist() == [0, 0.25] * 5
