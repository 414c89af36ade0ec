"""Hugging Face's Trainer on a stream of one shard, which is tokenised as it is read."""

import json
import random
import time
from pathlib import Path
from typing import Any

import datasets
import tokenizers
import torch
import transformers
from common import Timer

rng = random.Random(0)
words = ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(4, 12))) for _ in range(3000)]
if not Path("texts.jsonl").exists():
    rows = [json.dumps({"text": " ".join(rng.choices(words, k=1500))}) + "\n" for _ in range(50)]
    Path("texts.jsonl").write_text("".join(rows * 120))
pieces = tokenizers.Tokenizer(tokenizers.models.BPE())
pieces.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
pieces.train_from_iterator(words, tokenizers.trainers.BpeTrainer(vocab_size=500, show_progress=False))
tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces)
timer = Timer()


def encode(row: dict[str, str]) -> dict[str, list[int]]:
    return {"input_ids": tokenizer(row["text"], truncation=True, max_length=64)["input_ids"]}


class Model(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(500, 4)

    def forward(self, input_ids: torch.Tensor) -> dict[str, torch.Tensor]:
        time.sleep(0.02)
        return {"loss": self.embedding(input_ids).mean()}


class Timed(transformers.Trainer):
    def get_batch_samples(self, *args: Any, **kwargs: Any) -> Any:
        timer.asked()
        batches = super().get_batch_samples(*args, **kwargs)
        timer.got()
        return batches


torch.set_num_threads(1)
stream = datasets.Dataset.from_json("texts.jsonl", cache_dir="cache").to_iterable_dataset()
arguments = transformers.TrainingArguments(
    "out", max_steps=10**5, report_to=[], disable_tqdm=True, use_cpu=True
)
Timed(Model(), arguments, train_dataset=stream.map(encode, remove_columns=["text"])).train()
