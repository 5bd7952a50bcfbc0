"""`python -m infra.generate`: write the files that follow from the settings and the chart's values."""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from herdline.runtime.settings import PREFIX, Settings

ROOT = Path(__file__).parents[1]
Schema = dict[str, Any]

_SET_BY_THE_CHART = (
    *(
        "profile",
        "data_dir",
        "host",
        "http_port",
        "grpc_port",
        "metrics_port",
        "otlp_endpoint",
        "model_server",
    ),
    *(
        "database_url",
        "redis_url",
        "tls_cert_file",
        "tls_key_file",
        "kafka_servers",
        "kafka_security_protocol",
    ),
    *("kafka_sasl_mechanism", "kafka_username", "kafka_password", "kafka_ca_file", "mqtt_ca_file"),
)
_INTRODUCTION = f"""# Settings

Each setting is an environment variable. A `{PREFIX}*` name that is not on this page is an error, which names the
nearest one. In the chart, give a setting under `settings`, in lower case and without its prefix, and a secret one
through `extraEnv`. The OpenTelemetry SDK also reads its own `OTEL_*` variables, such as
`OTEL_EXPORTER_OTLP_HEADERS`.

`python -m infra.generate` writes this page from the code.
"""


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def _chart_settings() -> Schema:
    secret = {name for name, field in Settings.model_fields.items() if "SecretStr" in str(field.annotation)}
    names = [name for name in Settings.model_fields if name not in (*_SET_BY_THE_CHART, *secret)]
    return _closed({name: {"type": ["string", "number", "boolean"]} for name in names})


def _mqtt_bridge() -> Schema:
    text = {"type": "string", "minLength": 1}
    needed = {
        "name": {"type": "string", "pattern": "^[a-z0-9]([a-z0-9-]{0,20}[a-z0-9])?$"},
        **dict.fromkeys(("tenant", "farm", "existingSecret"), text),
        "topics": {"type": "array", "items": text, "minItems": 1},
    }
    return {**_closed({**needed, "key": text, "caSecret": text}), "required": list(needed)}


def _by_key() -> dict[str, Schema]:
    """Values whose default does not show all that they may be."""
    texts, objects = ({"type": "array", "items": {"type": kind}} for kind in ("string", "object"))
    labels = {"type": "object", "additionalProperties": {"type": "string"}}
    amounts = {"type": "object", "propertyNames": {"pattern": "^(cpu|memory|ephemeral-storage|.+/.+)$"}}
    placement = {"nodeSelector": labels, "tolerations": objects, "affinity": {"type": "object"}}
    return {
        **dict.fromkeys(("pullSecrets", "mountSecrets"), texts),
        **dict.fromkeys(("extraEnv", "gatewayFrom", "listeners"), objects),
        **dict.fromkeys(("annotations", "grpcAnnotations", "labels"), labels),
        **dict.fromkeys(
            ("placement", "gpuPlacement"), _closed({**placement, "priorityClassName": {"type": "string"}})
        ),
        **{key: {"type": "string", "pattern": "^[a-z0-9.*-]*$"} for key in ("host", "grpcHost")},
        "resources": _closed({"requests": amounts, "limits": amounts}),
        "settings": _chart_settings(),
        "bridges": {"type": "array", "items": _mqtt_bridge()},
        "tenants": {
            "type": "array",
            "items": {"type": "string", "pattern": "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$"},
        },
        "quotas": {"type": "object", "additionalProperties": {"type": "number", "exclusiveMinimum": 0}},
        "cpus": {"type": "number", "exclusiveMinimum": 0},
        "gpuShare": {"type": "number", "minimum": 0, "maximum": 1},
        "maxReplicas": {"type": "integer", "minimum": 1},
        "runtime": {"enum": ["ray", "kserve"]},
        "upgradeStrategy": {"enum": ["NewCluster", "None"]},
        "pullPolicy": {"enum": ["Always", "IfNotPresent", "Never"]},
        "type": {"enum": ["ClusterIP", "NodePort", "LoadBalancer"]},
        "securityProtocol": {"enum": ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]},
        "saslMechanism": {"enum": ["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"]},
    }


def values_schema() -> str:
    by_key = _by_key()

    def of(value: Any) -> Schema:
        if isinstance(value, dict):
            return _closed({key: by_key.get(key) or of(own) for key, own in value.items()})
        if type(value) is int:
            return {"type": "integer", "minimum": 0}
        return {"type": {bool: "boolean", str: "string"}[type(value)]}

    schema = of(yaml.safe_load((ROOT / "charts/herdline/values.yaml").read_text()))
    # Helm adds this key when the chart is another's dependency.
    schema["properties"]["global"] = {"type": "object"}
    return json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **schema}, indent=2) + "\n"


def settings_page() -> str:
    lines = [_INTRODUCTION]
    for group in (Settings, *Settings.__bases__[1:]):
        body = ast.parse(inspect.getsource(group)).body[0].body  # type: ignore[attr-defined]
        title = "General" if group is Settings else group.__name__.removesuffix("Settings")
        lines += [f"## {title}", "", "| variable | default | meaning |", "|---|---|---|"]
        for node, following in pairwise([*body, None]):
            if (
                isinstance(node, ast.AnnAssign)
                and (name := ast.unparse(node.target)) in Settings.model_fields
            ):
                said = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
                lines.append(f"| `{PREFIX}{name.upper()}` | {_default(name)} | {' '.join(said.split())} |")
        lines.append("")
    return "\n".join(lines)


def _default(name: str) -> str:
    value = Settings.model_fields[name].get_default(call_default_factory=True)
    if isinstance(value, Path):
        return f"`~/{value.relative_to(Path.home())}`"
    if value is None and name.startswith("keep_"):
        return "`forever`"
    return "" if value in (None, "", ()) else f"`{str(value).lower() if isinstance(value, bool) else value}`"


FILES = {"charts/herdline/values.schema.json": values_schema, "docs/settings.md": settings_page}

if __name__ == "__main__":
    for path, make in FILES.items():
        (ROOT / path).write_text(make())
