#!/usr/bin/env bash
# Install the named operators in the current Kubernetes context, at the versions whose schemas the chart is tested with.
#   infra/operators.sh kuberay strimzi keda kserve
# Strimzi watches one namespace: NAMESPACE, or herdline.
set -euo pipefail

install() { helm upgrade --install --create-namespace --wait "$@"; }

for operator in "${@:?name some of: kuberay strimzi keda kserve}"; do
  case $operator in
    kuberay)
      install kuberay-operator kuberay-operator --namespace kuberay --version 1.7.0 \
        --repo https://ray-project.github.io/kuberay-helm ;;
    strimzi)
      install strimzi strimzi-kafka-operator --namespace strimzi --version 1.2.0 --repo https://strimzi.io/charts \
        --set "watchNamespaces={${NAMESPACE:-herdline}}" \
        --set-json 'extraEnvs=[{"name": "STRIMZI_POD_SECURITY_PROVIDER_CLASS", "value": "restricted"}]' ;;
    keda)
      install keda keda --namespace keda --version 2.20.2 --repo https://kedacore.github.io/charts ;;
    kserve)
      # cert-manager issues the certificate of KServe's webhooks. A cluster has room for only one.
      if ! kubectl get crd certificates.cert-manager.io >/dev/null 2>&1; then
        install cert-manager cert-manager --namespace cert-manager --version v1.21.3 --repo https://charts.jetstack.io \
          --set crds.enabled=true
      fi
      install kserve-crd oci://ghcr.io/kserve/charts/kserve-crd --namespace kserve --version v0.20.0
      install kserve oci://ghcr.io/kserve/charts/kserve-resources --namespace kserve --version v0.20.0 \
        --set kserve.controller.deploymentMode=Standard --set kserve.controller.gateway.disableIngressCreation=true ;;
    *)
      echo "$operator is not one of: kuberay strimzi keda kserve" >&2
      exit 2 ;;
  esac
done
