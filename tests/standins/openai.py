"""The requests that OpenAI's current models refuse, by its documentation and public reports."""

from tests.standins.chat import failure

MODELS = [
    {"id": "gpt-5-mini", "shutdown_date": "2026-12-11"},
    {"id": "gpt-6-luna", "shutdown_date": None},
    {"id": "gpt-6.1-terra", "shutdown_date": None},
    {"id": "text-embedding-3-small"},
]
_UNSUPPORTED = {"allOf", "oneOf", "not", "if", "prefixItems", "uniqueItems", "default", "x-quote"}


def as_openai(script):
    """Wraps a chat server's script."""
    return lambda call: refusal(call.body) or script(call)


def refusal(body):
    model, reasons = body["model"], body.get("reasoning_effort") != "none"
    if not any(each["id"] == model and not each.get("shutdown_date") for each in MODELS):
        return failure(404, f"The model `{model}` has been deprecated", "model_not_found")
    if "max_tokens" in body:
        return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    if reasons and body.get("temperature", 1) != 1:
        return failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    if reasons and "tools" in body:
        return failure(400, f"Function tools with reasoning_effort are not supported for {model}.")
    asked = body.get("response_format", {}).get("json_schema")
    if asked and asked["schema"].get("type") != "object":
        return failure(400, "Invalid schema for response_format: the root must be an object.")
    if asked and asked["strict"] and not _is_strict(asked["schema"]):
        return failure(400, "Invalid schema for response_format 'reply'.")
    return None


def _is_strict(schema):
    if "$ref" in schema:
        return len(schema) == 1
    if _UNSUPPORTED & set(schema) or not {"type", "anyOf", "enum"} & set(schema):
        return False
    fields = schema.get("properties", {})
    closed = schema.get("additionalProperties") is False and schema["required"] == list(fields)
    parts = [*fields.values(), *schema.get("anyOf", ()), *schema.get("$defs", {}).values()]
    parts += [schema.get("items", {})] * (schema.get("type") == "array")
    return (closed or schema.get("type") != "object") and all(map(_is_strict, parts))
