"""Settings, read from `KNOWTREE_*` environment variables. docs/settings.md describes each."""

from pathlib import Path
from typing import Any, Literal, Self
from zlib import crc32

from platformdirs import user_data_path
from pydantic import BaseModel, Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from knowtree.shared.errors import UsageError

BUILTIN = "builtin"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Role = Literal["extract", "judge", "answer"]


class Price(BaseModel, extra="forbid", allow_inf_nan=False):
    """Per million tokens."""

    prompt: float = Field(ge=0)
    output: float = Field(ge=0)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KNOWTREE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("knowtree", appauthor=False))
    embedder: str = EMBEDDER
    entailment_model: str = "cross-encoder/nli-MiniLM2-L6-H768"
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    reader: str = "deepset/tinyroberta-squad2"
    writer: str = "google/flan-t5-base"
    encoder: str | None = None
    builtin_cards: Literal["questions", "blanks"] = "questions"
    builtin_weights: Path | None = None

    model_url: HttpUrl | None = None
    model_key: SecretStr | None = None
    model: str | None = None
    extract_model: str | None = None
    judge_model: str | None = None
    answer_model: str | None = None
    extract_canary: str | None = None
    judge_canary: str | None = None
    canary_percent: float = Field(10, ge=0, le=100)
    model_revision: str = ""
    model_concurrency: int = Field(8, ge=1, le=256)
    model_timeout: float = Field(180, gt=0)
    model_calls_per_minute: int | None = Field(None, ge=1)
    judging: Literal["batched", "pairwise"] = "batched"
    prices: dict[str, Price] = Field(default_factory=dict)

    ask_steps: int = Field(6, ge=1, le=30)
    ask_timeout: float = Field(60, gt=0, le=3600)
    ask_tokens: int = Field(30_000, ge=0)
    ask_cost: float | None = Field(None, ge=0)

    url: HttpUrl | None = None
    api_key: SecretStr | None = None
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    s3_url: str | None = None

    retry_delay: float = Field(0.5, ge=0)
    lease: float = Field(10, gt=0)
    job_timeout: float = Field(900, gt=0)

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        if unknown := overrides.keys() - cls.model_fields.keys():
            raise UsageError(f"there is no setting called {min(unknown)}")
        try:
            return cls(**overrides)
        except ValidationError as error:
            faults = (f"KNOWTREE_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
            raise UsageError("; ".join(faults)) from None
        except SettingsError:
            raise UsageError(
                'KNOWTREE_PRICES: give JSON such as {"*": {"prompt": 0.1, "output": 0.4}}'
            ) from None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("model_key", "api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key holds printable ASCII only")
        return SecretStr(text) if text else None

    @property
    def is_fleet(self) -> bool:
        return self.redis_url is not None

    def require_fleet(self) -> None:
        """With one of the three missing, processes would each keep some data to themselves."""
        names = ("database_url", "redis_url", "s3_url")
        if unset := [f"KNOWTREE_{name.upper()}" for name in names if getattr(self, name) is None]:
            raise UsageError(f"a fleet needs {' and '.join(unset)}")

    def cost(self, role: Role, prompt_tokens: int, output_tokens: int, document: str | None = None) -> float:
        price = self.prices.get(self.model_for(role, document)) or self.prices.get("*")
        return (price.prompt * prompt_tokens + price.output * output_tokens) / 1e6 if price else 0

    def model_for(self, role: Role, document: str | None = None) -> str:
        """The chat model or adapter that serves a role, or `BUILTIN`. A canary has a share of the documents.

        They are chosen by their ids, so every process agrees, and a larger share keeps the earlier ones.
        """
        names = self.models_for(role)
        is_tried = document and crc32(f"{names[-1]} {document}".encode()) < self.canary_percent / 100 * 2**32
        return names[-1 if is_tried else 0]

    def models_for(self, role: Role) -> list[str]:
        """Its model, and then its canary if it has one."""
        name = getattr(self, f"{role}_model") or self.model
        if self.model_url is None and name not in (None, BUILTIN):
            raise UsageError(f"the model {name!r} is named, but KNOWTREE_MODEL_URL is not set")
        if self.model_url is not None and name is None:
            raise UsageError(
                f"KNOWTREE_MODEL_URL is set, so set KNOWTREE_MODEL or KNOWTREE_{role.upper()}_MODEL too"
            )
        canary = getattr(self, f"{role}_canary", None)
        if canary and {name, canary} & {None, BUILTIN}:
            raise UsageError(
                f"KNOWTREE_{role.upper()}_CANARY and the model beside it must both be chat models"
            )
        return [name or BUILTIN, *([canary] if canary else [])]
