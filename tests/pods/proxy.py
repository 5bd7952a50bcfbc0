"""Traefik beside the node, as the Gateway that the production example's routes name."""

from contextlib import contextmanager

from infra.local.process import Process, listening

PORT = 8443
_OBJECTS = f"""
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {{name: traefik}}
spec: {{controllerName: traefik.io/gateway-controller}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {{name: public, namespace: gateways}}
spec:
  gatewayClassName: traefik
  listeners:
    - name: https
      protocol: HTTPS
      port: {PORT}
      tls: {{certificateRefs: [{{name: public}}]}}
      allowedRoutes: {{namespaces: {{from: All}}}}
"""


@contextmanager
def running(release):
    folder, there = release.stack.folder, "--namespace=gateways"
    release.kubectl("create", "namespace", "gateways")
    pair = [f"--cert={folder}/server.crt", f"--key={folder}/server.key"]
    release.kubectl("create", "secret", "tls", "public", *pair, there)
    release.kubectl("apply", "--filename=-", there, stdin=_OBJECTS)
    options = [
        "--providers.kubernetesgateway",
        f"--entrypoints.https.address=:{PORT}",
        "--global.checknewversion=false",
    ]
    traefik = release.stack.add(
        "traefik", Process(["traefik", *options], folder / "traefik.log", listening(PORT))
    )
    try:
        yield traefik.wait_ready()
    finally:
        traefik.kill()
        release.kubectl("delete", "namespace", "gateways", "--wait=false")
