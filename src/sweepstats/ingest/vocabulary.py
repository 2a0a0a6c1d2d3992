"""What researchers' column names usually mean."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Literal

Goal = Literal["max", "min"]


class Kind(Enum):
    SETTING = auto()
    SCORE = auto()
    OUTCOME = auto()
    """Logged by the run, but the response only on request: times, spreads, counters."""
    GROUP = auto()
    PER = auto()
    REPLICATE = auto()
    CHECKPOINT = auto()
    NAME = auto()
    """A run's name or id."""
    STATUS = auto()
    BOOKKEEPING = auto()
    PRIVATE = auto()
    """A host or user name."""
    INPUT = auto()
    """Declared as an entry of the run's config: a setting, or else its seed, dataset or output folder."""
    LOGGED = auto()
    """Declared as logged by the run, so no setting: a score or another outcome."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LOWER_IS_BETTER = word_set("""
    loss losses error err errors ppl perplexity wer cer ter mse rmse mae mape smape nll bpb bpc bpd fid kid
    lpips ece eer regret logloss brier crossentropy xent ce mase crps rmsle rmspe medae mad fpr fnr aic bic
    deviance misclassification mre nmse nrmse igd makespan
""")
METRICS = LOWER_IS_BETTER | word_set("""
    acc accuracy accuracies score scores f1 fscore f1score auc auroc auprc aucpr roc bleu sacrebleu chrf comet
    meteor cider rouge rouge1 rouge2 rougel rougelsum bertscore uas las em precision recall map ap mrr ndcg
    hit hits iou miou dice psnr ssim r2 mcc matthews pearson spearman spearmanr corr correlation kappa reward
    rewards return returns rew success winrate win top1 top5 exact pass passed correct likelihood elbo
    sensitivity specificity objective performance result fitness sharpe utility silhouette nmi ari jaccard tpr
    rsquared prauc aupr rocauc prec fbeta fmeasure purity coherence perf kendall accs hv hypervolume mos utmos
    pesq stoi
""")
METRIC_COLUMNS = word_set("metric metrics metricname metrictype measure")
"""Columns whose labels say which metric a row holds."""
SPLITS = word_set("train training tr val valid validation dev eval evaluation test testing holdout")
TRAINING = word_set("train training")
QUALIFIERS = word_set("""
    best final last mean avg average median max min macro micro weighted norm normalized normalised balanced
    total overall epoch step batch episode episodic ep top at rate match percent pct metric metrics
""")
SPREADS = word_set("std stdev stddev sd se sem stderr var variance ci ci95 deviation")
SUMMARIES = SPREADS | word_set("""
    avg average averages mean median total totals sum subtotal overall min max minimum maximum count rank
    delta diff δ gain wins aggregate
""")
SETTING_SECTIONS = (
    *("config", "cfg", "args", "settings", "params", "parameters"),
    *("hp", "hps", "hparams", "hyperparams", "hyperparameters"),
)
"""Keys and headings that a run's settings stand under."""
COSTS = word_set("""
    time runtime duration elapsed seconds sec secs ms minutes hours latency throughput memory mem flops flos
    speed second mb gb wall walltime cost tflops mfu fps qps wps vram timing timings bytes
""")
_STRONG_SETTINGS = word_set("""
    weight coef coeff coefficient fn func function type threshold thresh lambda factor penalty smoothing
    scale scaling clip use num n patience size name mode margin alpha beta gamma decay
""")
_SETTINGS = _STRONG_SETTINGS | word_set("""
    lr learning dropout wd momentum eps epsilon temperature temp tau rho sigma batch bs bsz steps epochs
    iterations iters layers layer depth width hidden heads dim dims units rank warmup vocab vocabulary
    optimizer optimiser opt optim scheduler schedule activation model method algorithm algo alg arch
    architecture params parameters length len ratio frac fraction shots shot k c p r l1 l2 reg kernel stride
    strides filters tokens beam beams bits config variant estimators samples budget discount subsample
    colsample classifier regressor estimator approach strategy tokenizer backbone encoder decoder neurons
    filter features degree prob probability multiplier window pretrained pooling solver criterion
    configuration strength eta bin bins leaf leaves neighbors horizon lookback trees components resolution
    adapter sampling template
""")
_CORE_SETTINGS = word_set("""
    lr lrate learningrate wdecay dropout dropoutrate weightdecay wd momentum batchsize bs bsz
    labelsmoothing warmupratio warmupsteps optimizer model modelname method algorithm
""")
_HAPPENED = word_set("actual observed achieved elapsed ran completed reached stopped measured")
_STATISTICS = _HAPPENED | word_set("""
    avg average mean median total final best peak trained taken std support predicted used sum completion
    generated selected chosen optimal
""")
_COUNTS = word_set("tp tn fp fn count fail failed failures")
_EXAMPLES = word_set("samples examples questions items instances test eval support")
_ITEMS = word_set("sentence sample image doc document utterance text case test clip video audio row")
DISTANCES = word_set("cosine euclidean manhattan minkowski chebyshev hamming l1 l2 dot ip")
_SIZES = word_set("params parameters param flops gflops macs gmacs")
_METHODS = word_set("method algorithm classifier system framework pipeline agent")
_UPSTREAM = word_set("train training pretrain pretraining finetune finetuning source src upstream")
_GROUPS = word_set("""
    language languages lang langs locale dataset datasets env environment game domain benchmark corpus
    treebank subject group g testset pair scene envs slice
""")
_SCORED_ON = word_set("""
    class classlabel classname category target topic patient site station city country region ticker asset
    stock symbol downstream location accent dialect speaker
""")
_RUNS = word_set("run save job exp experiment trial slurm wandb")
_HOSTS = word_set("hostname username host user nodename nodelist ip email node")
_PLACES = word_set("dir directory path folder file filename uri url logdir")
_WHOLE_NAMES = {
    Kind.PRIVATE: """
        user username userid owner author createdby email entity host hostname node nodename nodeip ip
        machine server computer
    """,
    Kind.BOOKKEEPING: """
        notes note comment comments remarks description tags index idx unnamed pid date datetime timestamp
        created createdat updated updatedat started starttime endtime finishedat commit git githash
        gitcommit command cmd device gpu gpuid sweep sweepid project link port localrank numworkers worldsize
        gpuname gputype gpumodel devicename platform torchversion cudaversion
    """,
    Kind.NAME: """
        id name run runid runname trial trialid trialname trialnumber exp expid expname experiment
        experimentid experimentname execution executionid seeds job jobid jobname number uuid hash configid
    """,
    Kind.GROUP: """
        item question example sentence problem instance query qid queryid questionid exampleid itemid promptid
        problemid instanceid taskid funcid funcnum functionid
    """,
    Kind.STATUS: "state status runstatus runstate trialstatus",
    Kind.REPLICATE: """
        rep repeat repetition replicate replication randomstate fold cvfold foldid seedid seedidx restart
        attempt rerun
    """,
    Kind.PER: """
        task tasks taskname setting split evalsplit metric metrictype metricname scenario regime sheet section
    """,
    Kind.CHECKPOINT: """
        step epoch iteration iter itr checkpoint ckpt globalstep envstep envsteps trainstep trainingstep
        trainingiteration timestep timesteps episode round update frame trainerglobalstep generation
        currentepoch currentstep
    """,
    Kind.SCORE: "y value response outcome",
    Kind.OUTCOME: """
        nseeds numseeds nruns numruns ntest testn neval nval testsamples valsamples validationsamples
        epochsrun
    """,
}
_KIND_OF_NAME = {name: kind for kind, names in _WHOLE_NAMES.items() for name in names.split()}


_WORD_BREAK = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=[A-Z]{2}|F1)"
    r"|(?<=[\u2e80-\ud7ff])(?=[A-Za-z])|(?<=[A-Za-z])(?=[\u2e80-\ud7ff])"
)
_JOINED = re.compile(
    r"(?:train|val|valid|dev|eval|test|best|final|avg|mean)(\w+)|(loss)[a-xz]?\d*|\w{2,}(loss)"
)
_WHOLE_FOLD = re.compile(r"(cv|k|inner|outer|test|val)fold(id|idx|index|no)?|fold(num|number)")
_AT_A_CUTOFF = re.compile(r"[^\W\d] ?@\d+$")
_PHRASES = {
    ("cross", "entropy"): "crossentropy",
    ("bits", "per"): "bpb",
    ("r", "squared"): "rsquared",
    ("log", "likelihood"): "likelihood",
    ("f", "beta"): "fbeta",
    ("f", "measure"): "fmeasure",
}


@lru_cache(maxsize=65_536)
def words(name: str) -> tuple[str, ...]:
    """`eval/valAcc@1` gives eval, val, acc, 1."""
    spaced = _WORD_BREAK.sub(" ", name[:300])
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


def is_metric(word: str) -> bool:
    return _metric(word) is not None


def _metric(word: str) -> str | None:
    """The metric in `acc`, `acc1`, `rmses` or `valloss`."""
    joined = match[match.lastindex or 0] if (match := _JOINED.fullmatch(word)) else ""
    stems = (word, word.rstrip("0123456789"), word.removesuffix("s") if len(word) > 4 else "", joined)
    return next((stem for stem in stems if stem in METRICS), None)


def metrics_in(name: str) -> set[str]:
    parts = words(name)
    return set(filter(None, [*map(_metric, parts), *map(_PHRASES.get, pairwise(parts))]))


@lru_cache(maxsize=65_536)
def kind_of(name: str) -> Kind | None:
    """What the name alone suggests."""
    parts = words(name)
    if not parts:
        return Kind.BOOKKEEPING
    if kind := _KIND_OF_NAME.get("".join(parts)):
        return kind
    present, last = set(parts), parts[-1]
    counted = (
        _KIND_OF_NAME.get("".join(parts[:-1])) if last in {"index", "idx", "id", "no", "number"} else None
    )
    if counted in (Kind.CHECKPOINT, Kind.REPLICATE):
        return counted
    if last in _HOSTS and "per" not in present:
        return Kind.PRIVATE
    if parts[0] == "unnamed" or last in {"timestamp", "date", "at", "uuid", "hash"}:
        return Kind.BOOKKEEPING
    if (
        len(parts) > 1
        and parts[-2] in {*_RUNS, "runtime"}
        and last in {"name", "id", "number", "no", "idx", "key", "tag"}
    ):
        return Kind.NAME
    if last in _PLACES or (last == "name" and _PLACES & set(parts[-2:])):
        return Kind.SETTING if "model" in present else Kind.BOOKKEEPING
    if (
        last == "seed"
        or (parts[0] == "seed" and last in {"run", "value", "num", "used"})
        or _WHOLE_FOLD.fullmatch("".join(parts))
    ):
        return Kind.REPLICATE
    if last in {"time", "runtime", "duration"} and not present & {"max", "limit", "budget"}:
        return Kind.OUTCOME
    phrased = {word for pair in pairwise(parts) if pair in _PHRASES for word in pair}
    if (metrics_in(name) or _AT_A_CUTOFF.search(name)) and not present & (_STRONG_SETTINGS - phrased):
        return Kind.OUTCOME if present & (SPREADS | {"rank"}) else Kind.SCORE
    subject = parts[-2] if last in {"name", "id", "code"} and len(parts) > 1 else last
    if len(parts) == 2 and parts[0] == "dataset" and last in {"config", "key", "label"}:
        return Kind.GROUP
    if len(parts) == 2 and parts[0] in _GROUPS and last in _UPSTREAM:  # `lang_train`
        return Kind.SETTING
    if subject in {"data", "set"} and present & SPLITS - _UPSTREAM and len(parts) == 2:
        return Kind.GROUP
    if subject in _GROUPS and (len(subject) > 1 or len(parts) == 1):
        if present & _STATISTICS:
            return Kind.OUTCOME
        return Kind.SETTING if present & (_UPSTREAM | {"n", "num", "size", "feature"}) else Kind.GROUP
    is_a_rate = "per" in present and last in COSTS
    if is_a_rate or (present & COSTS and not present & {"max", "limit", "budget", "steps", "size"}):
        return Kind.OUTCOME
    if {"grad", "norm"} <= present and not present & {"max", "clip"}:
        return Kind.OUTCOME
    if parts[0] in {"best", "stopped", "final", "last"} and len(parts) > 1:
        return Kind.OUTCOME
    if present & _SETTINGS or any(len(word) > 4 and word.rstrip("123") in _SETTINGS for word in parts):
        return Kind.SETTING
    return Kind.NAME if last in {"id", "idx", "index"} else None


def lean(name: str) -> int:
    """How much a name suggests a setting: 2 if usual, 1 for one word of it, less for a statistic."""
    parts = words(name.rpartition(".")[2]) or words(name)
    if "".join(parts) in _CORE_SETTINGS or parts[-1:] == ("lr",) or parts[-2:] == ("learning", "rate"):
        return 1 if _STATISTICS & set(parts) else 2
    if _STATISTICS & set(parts) or "".join(parts) in _COUNTS or name.startswith("#"):
        return -2 if _HAPPENED & set(parts) else -1
    kind = kind_of(name)
    if kind is None and len(parts) > 1 and parts[-1] in {"version", "revision"}:  # of a library or a script
        return -1
    if parts[-1:] in (("nodes",), ("gpus",)) and set(parts[:-1]) <= {"n", "num"}:  # as many as a run needed
        return -1
    return int(kind is Kind.SETTING)


def needs_labels(name: str) -> bool:
    """Whether the name is that of a path, host or group only if the values are text, unlike `drop_path`."""
    parts = words(name)
    return (
        len(parts) > 1
        and parts[-1] in _PLACES | _HOSTS | {"at", "group"}
        and "".join(parts) not in _KIND_OF_NAME
    )


def is_size(name: str) -> bool:
    """Whether the name is like `n_params` or `FLOPs (B)`."""
    parts = [word for word in words(name) if word not in {"k", "m", "b", "g", "count", "millions", "total"}]
    return bool(_SIZES & set(parts[-1:]))


def is_model(name: str) -> bool:
    return "".join(words(name.rpartition(".")[2])) in {"model", "models", "modelname", "estimatorname"}


def is_method(name: str) -> bool:
    """Whether its labels name whole models or methods, each with settings of its own."""
    return is_model(name) or "".join(words(name)).removesuffix("name").removesuffix("s") in _METHODS


def is_task(name: str) -> bool:
    return words(name)[:1] in (("task",), ("tasks",))


def is_scored_on(name: str) -> bool:
    """Whether it is like `class` or `site`: a group too, if its labels are crossed with the settings."""
    return "".join(words(name)) in _SCORED_ON


def numbers_items(name: str) -> bool:
    """Whether it is like `id` or `sentence_idx`, and unlike `run_id`."""
    *subject, last = words(name) or ("",)
    return last in {"id", "idx", "index"} and set(subject) <= _ITEMS


def is_tally(name: str) -> bool:
    """Whether it counts what no known setting does: `n_clips`, but not `n_layers`."""
    parts = words(name)
    return parts[:1] in (("n",), ("num",)) and not _SETTINGS & set(parts[1:])


def counts_examples(name: str) -> bool:
    """Whether the name is like `num_samples` or `test_size`."""
    parts = set(words(name))
    return bool(parts & _EXAMPLES) and parts <= _EXAMPLES | {"n", "num", "total", "size", "count"}


def lists_metrics(name: str) -> bool:
    """Whether a column of this name says which metric each row holds."""
    return "".join(words(name)) in METRIC_COLUMNS
