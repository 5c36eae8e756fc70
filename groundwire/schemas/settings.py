"""Every setting, declared once: a keyword, a context field, a flag and a variable."""

import os
import re
from collections.abc import Collection, Iterable
from io import IOBase
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from groundwire.errors import SettingsError

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
HOSTED_MODEL = "gpt-6.1-terra"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MIN_CONFIDENCE = 0.5
MAX_INSTRUCTIONS = 20_000

_NO_PATH = r"[\n\0]|^$|^https?://"


def _domains(value: Any) -> Any:
    """Accept `a.org, b.org` as well as a list, and an address where its host is meant."""
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set):
        return value
    hosts = (re.sub(r"^\w+://|^\*?\.|/.*", "", str(name).strip().lower()) for name in names)
    return sorted({host for host in hosts if host})


def _documents(value: Any) -> Any:
    """None, one path, or a tuple of paths and LangChain documents."""

    def one(given: Any) -> Any:
        if hasattr(given, "page_content"):
            return given
        if not isinstance(given, str | os.PathLike) or re.search(_NO_PATH, str(given)):
            raise ValueError(
                "it must be a file, a folder, a glob, a LangChain document, or a list of these. "
                "Give text as Document(text), and download a URL first"
            )
        return Path(given)

    if value is None:
        return None
    is_one = isinstance(value, str | bytes | IOBase) or hasattr(value, "page_content")
    each = tuple(map(one, value if isinstance(value, Iterable) and not is_one else [value]))
    if not each:
        raise ValueError("it is empty")
    return each[0] if len(each) == 1 and isinstance(each[0], Path) else each


def _web_address(address: str) -> str:
    if not re.match(r"https?://[^/\s]", address):
        raise ValueError("it must start with http:// or https://")
    return address


def _or_instance_with(method: str, what: str) -> AfterValidator:
    """Checked by shape, since importing LangChain's classes would slow every start."""

    def check(value: Any) -> Any:
        if not isinstance(value, str | None) and not hasattr(value, method):
            raise ValueError(f"it must be a name or {what}")
        return value

    return AfterValidator(check)


Domains = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_domains)]
Address = Annotated[str, AfterValidator(_web_address)]
Location = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, Path) else v)]
Live = SkipJsonSchema[Any]


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("it should name an encoding, such as utf-8 or cp1252") from None
    return name


class Settings(BaseModel):
    """Fields under `SkipJsonSchema` name a file, an address, a key or code: the operator's own."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    model: Annotated[str | Live | None, _or_instance_with("stream", "a LangChain chat model")] = (
        Field(
            None,
            description="A name on OpenAI or base_url, PROVIDER:NAME, or local:HUB_NAME.",
        )
    )
    base_url: SkipJsonSchema[Address | None] = Field(
        None, description="The address of an OpenAI-compatible server."
    )
    api_key: SkipJsonSchema[SecretStr | None] = Field(None, description="That server's key.")
    strategy: Literal["auto", "native", "tool", "prompt"] = Field(
        "auto", description="Give the schema as response_format, as a tool, or as prompt text."
    )
    resume: bool = Field(
        False, description="Keep a failed try's valid start, where the server can continue it."
    )
    retries: int = Field(2, ge=0, le=20, description="Further tries after a violation.")
    timeout: float = Field(600, gt=0, description="Seconds for the whole question.")
    stall_timeout: float = Field(120, gt=0, description="Seconds that a model may stay silent.")
    max_tokens: int = Field(8192, ge=16, description="Most tokens in one reply.")
    context_tokens: int | None = Field(
        None, ge=100, description="Most tokens of sources in a prompt; unset, it suits the model."
    )
    budget_tokens: int = Field(
        1_000_000, ge=1, description="Most input tokens that one question or row may spend."
    )

    verifier: Literal["auto", "local", "model", "off"] = Field(
        "auto", description="What checks each value: small local models, or the chat model."
    )
    min_confidence: float = Field(
        DEFAULT_MIN_CONFIDENCE, ge=0, le=1, description="Values below it are withheld; 0 keeps all."
    )

    instructions: str | None = Field(
        None,
        max_length=MAX_INSTRUCTIONS,
        description="Words for the writer: tone, language, units.",
    )

    retrieve: Literal["auto", "always", "never"] = Field(
        "auto", description="Whether to look for evidence; auto asks the judge."
    )
    subquestions: int = Field(3, ge=0, le=10, description="Most sub-questions; 0 for none.")
    hops: int = Field(2, ge=1, le=10, description="Most rounds of search.")
    search: SkipJsonSchema[
        Annotated[Any, _or_instance_with("ainvoke", "a LangChain retriever")]
    ] = Field("tavily", description="The search service: tavily, searxng, openalex or europepmc.")
    search_url: SkipJsonSchema[Address | None] = Field(
        None, description="The search service's address."
    )
    tavily_api_key: SkipJsonSchema[SecretStr | None] = Field(None, description="Tavily's key.")
    openalex_api_key: SkipJsonSchema[SecretStr | None] = Field(None, description="OpenAlex's key.")
    read_pages: SkipJsonSchema[bool] = Field(
        True, description="Read whole web pages, and not only the search service's excerpts."
    )
    docs: SkipJsonSchema[Annotated[Any, AfterValidator(_documents)]] = Field(
        None, description="A file, folder or glob to search in place of the web."
    )
    encoding: SkipJsonSchema[Annotated[str, AfterValidator(_known_encoding)] | None] = Field(
        None, description="The encoding of text files, where the guess is wrong."
    )
    page_images: SkipJsonSchema[bool] = Field(
        False, description="Show a remote model the pages that have a scan, a photo or a chart."
    )
    include_domains: Domains = Field((), description="Use only these sites.")
    exclude_domains: Domains = Field((), description="Never use these sites.")

    cache: SkipJsonSchema[Location | None] = Field(
        None, description="A SQLite path, weaviate://HOST:PORT?grpc=PORT, weaviates://..., or off."
    )
    cache_size: SkipJsonSchema[int] = Field(
        100_000, ge=1, description="Most snippets that the cache keeps."
    )
    cache_scope: SkipJsonSchema[str | None] = Field(
        None, description="A name that keeps one caller's evidence from another's."
    )
    weaviate_api_key: SkipJsonSchema[SecretStr | None] = Field(None, description="Weaviate's key.")
    refresh: bool = Field(False, description="Skip the cache look-up and search again.")
    reranker: SkipJsonSchema[Location] = Field(
        DEFAULT_RERANKER,
        description="A hub name, a FlashRank name, a folder, or off.",
    )
    top_n: int | None = Field(
        None, ge=1, le=100, description="Most snippets for the model; unset, it suits the task."
    )
    embedder: SkipJsonSchema[
        Annotated[Any, _or_instance_with("embed_documents", "LangChain embeddings")]
    ] = Field(DEFAULT_EMBEDDER, description="The hub name of the embedding model.")


class Keywords(TypedDict, total=False):
    """The settings again, for type checkers, which cannot derive keywords from a model."""

    model: Any
    base_url: str | None
    api_key: str | SecretStr | None
    strategy: Literal["auto", "native", "tool", "prompt"]
    resume: bool
    retries: int
    timeout: float
    stall_timeout: float
    max_tokens: int
    context_tokens: int | None
    budget_tokens: int
    verifier: Literal["auto", "local", "model", "off"]
    min_confidence: float
    instructions: str | None
    retrieve: Literal["auto", "always", "never"]
    subquestions: int
    hops: int
    search: Any
    search_url: str | None
    tavily_api_key: str | SecretStr | None
    openalex_api_key: str | SecretStr | None
    read_pages: bool
    page_images: bool
    docs: Any
    encoding: str | None
    include_domains: Collection[str]
    exclude_domains: Collection[str]
    cache: str | Path | None
    cache_size: int
    weaviate_api_key: str | SecretStr | None
    refresh: bool
    reranker: str | Path
    top_n: int | None
    embedder: Any
    cache_scope: str | None


def _also_from(name: str, usual: str) -> Any:
    return Field(None, validation_alias=AliasChoices(f"GROUNDWIRE_{name}", usual))


ENVIRONMENT = SettingsConfigDict(
    env_prefix="GROUNDWIRE_",
    env_file=".env",
    env_file_encoding="utf-8-sig",
    env_ignore_empty=True,
    extra="ignore",
)


class _Environment(BaseSettings, Settings):
    model_config = ENVIRONMENT

    base_url: Address | None = _also_from("BASE_URL", "OPENAI_BASE_URL")
    api_key: SecretStr | None = _also_from("API_KEY", "OPENAI_API_KEY")
    tavily_api_key: SecretStr | None = _also_from("TAVILY_API_KEY", "TAVILY_API_KEY")
    openalex_api_key: SecretStr | None = _also_from("OPENALEX_API_KEY", "OPENALEX_API_KEY")
    weaviate_api_key: SecretStr | None = _also_from("WEAVIATE_API_KEY", "WEAVIATE_API_KEY")


def load_settings(**given: Any) -> Settings:
    """What is given, over the environment, over `.env`, over the defaults."""
    try:
        return Settings(**{**dict(_Environment()), **given})
    except UnicodeDecodeError:
        raise SettingsError("The .env file is not in UTF-8. Save it as that.") from None
    except ValidationError as error:
        raise SettingsError(" ".join(_explain(each, given) for each in error.errors())) from None


def _explain(problem: Any, given: dict[str, Any]) -> str:
    name = problem["loc"][0]
    if problem["type"] == "extra_forbidden":
        return f"There is no setting {name!r}. The settings are {', '.join(Settings.model_fields)}."
    place = "" if name in given else " in the environment or .env"
    return f"The setting {name} is wrong{place}: {problem['msg'].removeprefix('Value error, ')}."
