#!/usr/bin/env bash
# A trial on a new kind cluster named herdline. It needs docker, kind, kubectl, helm, 4 cores and 8 GB.
# `kind delete cluster --name herdline` removes it.
set -euo pipefail
cd "$(dirname "$0")/.."

docker build --file infra/Dockerfile --tag herdline:0.1.0 .
kind create cluster --name herdline
kind load docker-image --name herdline herdline:0.1.0
kubectl create namespace herdline
kubectl label namespace herdline pod-security.kubernetes.io/enforce=restricted
NAMESPACE=herdline infra/operators.sh kuberay strimzi
helm install herdline charts/herdline --namespace herdline --values charts/herdline/examples/trial.yaml --timeout 20m
kubectl wait --namespace herdline --for condition=Ready --timeout 20m kafka/herdline-trial rayservice/herdline-models
kubectl wait --namespace herdline --for condition=Available --timeout 10m deployment --all
helm test herdline --namespace herdline --logs
