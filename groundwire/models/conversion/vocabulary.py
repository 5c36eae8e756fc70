"""A `tokenizer.json` for a model that was published before there was such a file."""

import json
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer
from tokenizers.processors import RobertaProcessing


def write_tokenizer(source: Path, file: Path) -> None:
    """Writes nothing unless `source` has the vocabulary of a RoBERTa or a BERT."""
    kind = json.loads((source / "config.json").read_bytes()).get("model_type")
    options = json.loads((source / "tokenizer_config.json").read_bytes())
    if kind == "roberta" and (source / "merges.txt").is_file():
        spaced = options.get("add_prefix_space", False)
        pieces = ByteLevelBPETokenizer(
            str(source / "vocab.json"), str(source / "merges.txt"), add_prefix_space=spaced
        )
        end, start = [(token, pieces.token_to_id(token)) for token in ("</s>", "<s>")]
        pieces.post_processor = RobertaProcessing(end, start, add_prefix_space=spaced)
        pieces.save(str(file), pretty=False)
    elif kind == "bert" and (source / "vocab.txt").is_file():
        lower = options.get("do_lower_case", True)
        BertWordPieceTokenizer(str(source / "vocab.txt"), lowercase=lower).save(str(file))
