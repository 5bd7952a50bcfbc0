# One image for every process. From the repository's root:
#   docker build -f infra/Dockerfile -t herdline:0.1.0 .
# With TORCH it also trains the papers' networks: `cpu`, or a CUDA version for GPUs.
#   docker build -f infra/Dockerfile -t herdline:0.1.0-cuda --build-arg TORCH=cu132 .
# torch's CUDA wheels bring their own libraries, so all share a base; the driver comes from the node.
FROM python:3.11-slim-bookworm AS base

# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

# Without this file in HOME, Ray's head asks cloud metadata addresses as it starts.
RUN useradd --uid 10001 --create-home herdline && \
    echo "max_workers: 0" > /home/herdline/ray_bootstrap_config.yaml && \
    install -d -o herdline /data


FROM base AS build
WORKDIR /source
COPY constraints.txt ./
RUN pip install --no-cache-dir --constraint constraints.txt uv
COPY pyproject.toml README.md LICENSE ./
ARG TORCH=
RUN uv pip compile --quiet --no-cache --no-header --no-annotate --constraint constraints.txt pyproject.toml \
        --extra cluster ${TORCH:+--extra networks --torch-backend $TORCH} --output-file requirements.txt && \
    grep '^uv==' constraints.txt > installer.txt
COPY services services
RUN uv build --no-cache --wheel --out-dir /wheel


# The dependencies are a layer of their own, so a change to Herdline's code makes a new layer of a few megabytes.
FROM base
COPY --from=build /source/requirements.txt /source/installer.txt /usr/share/herdline/
ARG TORCH=
RUN pip install --no-cache-dir --requirement /usr/share/herdline/installer.txt && \
    uv pip install --system --no-cache --no-deps --compile-bytecode ${TORCH:+--torch-backend $TORCH} \
        --requirement /usr/share/herdline/requirements.txt && \
    pip uninstall --yes uv
COPY --from=build /wheel /usr/share/herdline/
RUN pip install --no-cache-dir --no-deps /usr/share/herdline/*.whl

ENV HERDLINE_DATA_DIR=/data HERDLINE_HOST=0.0.0.0 XDG_CACHE_HOME=/tmp/cache CUDA_CACHE_PATH=/tmp/cache/cuda \
    RAY_USAGE_STATS_ENABLED=0 PYTHONUNBUFFERED=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /tmp
EXPOSE 8080 8081
CMD ["herdline", "serve"]
