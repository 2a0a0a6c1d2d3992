"""Each number and verdict of the first screen, read back from the tables and held against the raw runs."""

import re
from html import unescape

NUMBER = r"-?\d[\d,]*\.?\d*"
BAND = rf"({NUMBER}) \[({NUMBER}), ({NUMBER})\]"


def readable(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html.replace("</h3>", " "))).replace("−", "-").split())


def section(folder, name):
    return re.search(
        rf'<section id="{name}">(.*?)<section id=', (folder / "report.html").read_text("utf-8"), re.S
    )[1]


def as_printed(printed, values):
    """Whether each printed number is its value, rounded to the printed place."""
    return all(
        abs(float(text.replace(",", "")) - value) <= 0.5001 * 10 ** -len(text.partition(".")[2])
        for text, value in zip(printed, values, strict=True)
    )


class Screen:
    """The first screen's text. `take` removes what it has checked, so that no number is left unread."""

    def __init__(self, folder):
        html = section(folder, "summary").partition("</aside>")[2].partition("<figure")[0]
        self.text = readable(html)

    def take(self, pattern, *values):
        found = re.search(pattern, self.text)
        assert found, (pattern, self.text)
        assert as_printed(found.groups(), values), (found[0], values)
        self.text = self.text.replace(found[0], " ", 1)


def test_every_number_and_verdict_is_that_of_the_tables(named, named_folder):
    tables, screen = named.tables, Screen(named_folder)
    best, baseline, counts = (tables[name].iloc[0] for name in ("best", "baselines", "run_counts"))
    steps, alpha = (tables["effects"].set_index("factor").loc[name] for name in ("steps", "alpha"))
    by_language = tables["group_changes"].query("factor == 'alpha'").set_index("level")

    screen.take(
        rf"best of ({NUMBER}) configurations is steps = 400k, alpha = ({NUMBER}), "
        rf"learning rate = ({NUMBER}). "
        rf"Its accuracy is ({NUMBER})",
        *best[["n_configs", "alpha", "lr", "observed"]],
    )
    screen.take(rf"being picked, that is {BAND}", *best[["estimate", "conf_low", "conf_high"]])
    screen.take(rf"Of the others, ({NUMBER}) are not clearly worse", tables["leaderboard"]["tied"].sum() - 1)
    assert baseline["verdict"] == "clear"
    screen.take(
        rf"clearly better than the baseline \(steps is 0\): the difference is {BAND}",
        *baseline[["corrected", "conf_low", "conf_high"]],
    )

    assert (steps["verdict"], alpha["verdict"]) == ("clear", "clear for some groups")
    screen.take(
        rf"steps from 100k to 400k raised accuracy by {BAND} on the 6 languages scored, and by {BAND} for",
        *steps[["fixed_estimate", "fixed_conf_low", "fixed_conf_high", "estimate", "conf_low", "conf_high"]],
    )
    assert set(by_language.query("verdict == 'clear'").index) == {"l0", "l1"}
    screen.take(rf"lowered (?:it|accuracy) for Erzya \(({NUMBER})\)", by_language["estimate"]["l0"])
    screen.take(rf"raised (?:it|accuracy) for Moksha \(({NUMBER})\)", by_language["estimate"]["l1"])
    screen.take(r"alpha from 0.1 to 0.3")
    screen.take(r"The other 4 languages did not clearly change")
    screen.take(
        rf"The average change is not clear: {BAND}",
        *alpha[["fixed_estimate", "fixed_conf_low", "fixed_conf_high"]],
    )
    screen.take(
        rf"Of ({NUMBER}) runs, ({NUMBER}) \(({NUMBER})%\) scored far below the rest",
        *(counts["n_trainings"], counts["n_collapsed"], 100 * counts["n_collapsed"] / counts["n_trainings"]),
    )
