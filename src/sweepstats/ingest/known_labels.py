"""Labels that name well-known languages, datasets or methods, or a summary such as an average."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

from sweepstats.ingest.vocabulary import SUMMARIES, word_set, words

_FILLER = word_set("dev standard macro micro weighted grand all of score perf langs tasks")
LANGUAGES = word_set("""
    af am ar az be bg bn ca cs cy da de el en es et eu fa fi fr ga gl gu ha he hi hr ht hu hy id ig is it ja
    jv ka kk km kn ko lt lv mk ml mn mr ms mt my ne nl no pa pl pt qu ro ru si sk sl so sq sr sv sw ta te th
    tl tr ug uk ur uz vi wo xh yo zh zu amh ara ben ces cmn deu ell eng est eus fas fin fra hau heb hin hun
    ibo ind ita jpn kin kor kpv krl lug mdf myv nld olo pol por ron rus sme sms spa swa swe tam tel tha tur
    ukr urd vie wol yor zho zul afrikaans amharic arabic basque bengali bulgarian catalan chinese croatian
    czech danish dutch english erzya estonian finnish french german greek hausa hebrew hindi hungarian
    icelandic igbo indonesian irish italian japanese karelian komi korean latvian lithuanian marathi moksha
    norwegian persian polish portuguese quechua romanian russian sami serbian spanish swahili swedish tamil
    telugu thai turkish ukrainian urdu vietnamese welsh wolof yoruba zulu
""")
LANGUAGE_LOOKALIKES = word_set("se sd min")
"""The codes of North Sami, Sindhi and Minangkabau, which also name summaries."""
_SCORED_HIGH = word_set("""
    cola sst sst2 mrpc qqp sts stsb mnli qnli rte wnli snli xnli boolq cb copa multirc wic wsc squad
    hellaswag piqa siqa arc winogrande openbookqa obqa mmlu gsm8k humaneval mbpp triviaqa truthfulqa sciq bbh
    gpqa ifeval musr mtbench halfcheetah hopper walker2d humanoid ant swimmer cartpole breakout pong
""")
"""Benchmarks whose results nobody gives as an error rate or a perplexity."""
DATASETS = _SCORED_HIGH | word_set("""
    lambada wikitext ptb imdb agnews yelp trec mnist fmnist fashionmnist cifar cifar10 cifar100 svhn stl10
    imagenet coco voc flowers dtd eurosat cora citeseer pubmed
""")
METHODS = word_set("""
    baseline ours mlp cnn rnn lstm gru fcn resnet vgg vit densenet unet transformer bert roberta gpt llama svm
    knn xgboost lightgbm catboost forest gcn gat ppo sac td3 dqn ddpg adam adamw sgd lora bart mistral qwen
    gemma claude gemini alexnet mobilenet efficientnet logistic ridge lasso arima fedavg d4pg a2c a3c rainbow
""")
DATA_FILE = re.compile(r"[\w .-]+\.(csv|tsv|txt|arff|jsonl?|npz|mat|parquet)")


def is_summary(label: str) -> bool:
    """Whether a label is like `Avg.`, `Std dev`, `Mean (all)` or `Average on 38 datasets`."""
    parts = set(words(re.sub(r"\(.*\)| (?:on|over|across) .*", "", label[:80])))
    return bool(parts & SUMMARIES) and parts <= SUMMARIES | _FILLER


def summaries(labels: Sequence[str], lookalikes: Collection[str] = ()) -> list[str]:
    """The summaries among labels that are in the table's order.

    `lookalikes` may also be levels, as `se` and `sd` may among languages. Such a label is a summary only
    if it follows one, as in `mean, sd`, or stands in `min, max`.
    """
    plain, found = [label.casefold() for label in labels], list(map(is_summary, labels))
    if group_name(label for label in labels if not is_summary(label)) == "language":
        lookalikes = {*lookalikes, *LANGUAGE_LOOKALIKES}
    for at, label in enumerate(plain):
        if label in lookalikes:
            found[at] = (at > 0 and found[at - 1]) or plain[at : at + 2] == ["min", "max"]
    return list(compress(labels, found))


def group_name(labels: Iterable[str]) -> str | None:
    """`language` or `dataset`, when at least half of the labels are well-known ones."""
    labels = list(labels)
    if labels and all(map(DATA_FILE.fullmatch, labels)):
        return "dataset"
    return (
        "language" if _are_among(labels, LANGUAGES) else "dataset" if _are_among(labels, DATASETS) else None
    )


def are_scored_high(labels: Collection[str]) -> bool:
    return _are_among(labels, _SCORED_HIGH)


def _are_among(labels: Collection[str], known: frozenset[str]) -> bool:
    hits = sum(_is_among(words(label), known) for label in labels)
    return hits >= 2 and 2 * hits >= len(labels)


def _is_among(label: tuple[str, ...], known: frozenset[str]) -> bool:
    if "".join(label) in known or "".join(label[:2]) in known:
        return True
    if any(word in known for word in label if len(word) > 3 or known is not LANGUAGES):
        return True
    return bool(label) and all(word in known for word in label)


def is_known_method(label: str) -> bool:
    return any({word, word.rstrip("0123456789")} & METHODS for word in words(label))


def names_methods(labels: Iterable[str]) -> bool:
    """Whether several of the labels are well-known models or algorithms."""
    hits = list(map(is_known_method, labels))
    return sum(hits) > max(1, len(hits) / 10)


def are_drawn(labels: Collection[str]) -> bool:
    """Whether these are names such as `sunny-sweep-3`, which Weights & Biases draws for its runs."""
    is_drawn = re.compile(r"[a-z]+-[a-z]+-\d+").fullmatch
    return all(map(is_drawn, labels)) and len({label[:3] for label in labels}) > 3
