"""What a question tried and spent. Results and errors both carry it."""

from pydantic import BaseModel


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
    """Servers report nothing for a try that was hung up on, so its tokens are estimated."""

    input_tokens: int = 0
    output_tokens: int = 0
    aborted_tokens: int = 0
    """The part of `output_tokens` that was spent on dropped tries."""
    searches: int = 0
    seconds: dict[str, float] = {}
    """Time in each node."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            aborted_tokens=self.aborted_tokens + other.aborted_tokens,
            searches=self.searches + other.searches,
            seconds={
                node: self.seconds.get(node, 0) + other.seconds.get(node, 0)
                for node in self.seconds | other.seconds
            },
        )
