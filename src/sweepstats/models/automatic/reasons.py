"""The record of why each term is in the model, or was left out."""


class Reasons(list[tuple[str, bool, str]]):
    def keep(self, term: str, reason: str) -> None:
        self.append((term, True, reason))

    def drop(self, term: str, reason: str) -> None:
        self.append((term, False, reason))
