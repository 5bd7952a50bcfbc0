# Add to trial.yaml or production.yaml: the papers' networks on GPUs. One replica of each fills one GPU.
# It needs NVIDIA's device plugin and the CUDA image.
inference:
  families:
    behavior: {gpuShare: 0.4}
    animal_state: {gpuShare: 0.3}
    stress: {gpuShare: 0.1}
    barn_climate: {gpuShare: 0.1}
    intake: {gpuShare: 0.1}
  ray:
    cpuWorkers:
      minReplicas: 0
    gpuWorkers:
      minReplicas: 1
      placement:
        tolerations:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
