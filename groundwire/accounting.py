"""What a question tried and spent. Results and errors both carry it."""

from pydantic import BaseModel, Field


class Fault(BaseModel):
    """Why a try was dropped. `excerpt` is the reply's last stretch, up to the byte at `offset`."""

    offset: int
    path: str
    kind: str
    expected: str
    excerpt: str = ""

    def __str__(self) -> str:
        place = f" in {self.path}" if self.path else ""
        return f"{self.kind} at byte {self.offset}{place}: expected {self.expected}"


class Attempt(BaseModel):
    bytes: int
    violation: Fault | None


class Usage(BaseModel):
    """Every call counts, whether or not its reply was used."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of `input_tokens` that the server read from its cache."""
    reasoning_tokens: int = 0
    """The part of `output_tokens` that the model spent on thinking."""
    aborted_tokens: int = 0
    """The part of `output_tokens` that was spent on dropped tries."""
    estimated_tokens: int = 0
    """The part of input and output that no server counted, as in a stream that was hung up on."""
    calls: int = 0
    """Those that the model began to answer. A server bills none that it refuses."""
    model: str = ""
    """The chat model's name, or several with commas between."""
    searches: int = 0
    seconds: dict[str, float] = Field(default_factory=dict)
    """Time in each node."""

    def add(self, other: "Usage") -> None:
        for name, amount in vars(other).items():
            if isinstance(amount, int) and amount:
                setattr(self, name, getattr(self, name) + amount)
        if other.model not in ("", self.model):
            names = [*self.model.split(", "), *other.model.split(", ")]
            self.model = ", ".join(dict.fromkeys(filter(None, names)))
        for node, seconds in other.seconds.items():
            self.seconds[node] = self.seconds.get(node, 0) + seconds

    def __add__(self, other: "Usage") -> "Usage":
        total = self.model_copy(update={"seconds": dict(self.seconds)})
        total.add(other)
        return total
