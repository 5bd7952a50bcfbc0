# One image for every process. From the repository's root:
#   docker build -f infra/Dockerfile -t herdline:0.1.0 .
#   docker build -f infra/Dockerfile -t herdline:0.1.0-cuda --build-arg TORCH=cu132 .
# torch's CUDA wheels bring their own libraries, so both share a base; the driver comes from the node.
FROM python:3.11-slim-bookworm

# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 wget && rm -rf /var/lib/apt/lists/*

ARG TORCH=cpu
RUN --mount=type=cache,target=/root/.cache --mount=target=/source \
    pip install --constraint /source/constraints.txt uv && \
    uv pip install --system --compile-bytecode --link-mode copy --torch-backend "$TORCH" \
        --constraint /source/constraints.txt "/source[cluster]" && \
    pip uninstall --yes uv

# Without this file in HOME, Ray's head asks cloud metadata addresses as it starts.
RUN useradd --uid 10001 --create-home herdline && \
    echo "max_workers: 0" > /home/herdline/ray_bootstrap_config.yaml && \
    install -d -o herdline /data

ENV HERDLINE_DATA_DIR=/data HERDLINE_HOST=0.0.0.0 XDG_CACHE_HOME=/tmp/cache CUDA_CACHE_PATH=/tmp/cache/cuda \
    RAY_USAGE_STATS_ENABLED=0 PYTHONUNBUFFERED=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /tmp
EXPOSE 8080 8081
CMD ["herdline", "serve"]
