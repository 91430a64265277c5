spec_version: 1
name: backburn_wildfire
version: 0.1.0
type: space
runtime: fastapi
port: 8000
validation:
  reward:
    range: [-100.0, 10.0]  # of one turn, which can take in a whole fire
    floor_margin: 0.1
  resources:
    cpu: 1.0
    memory_mb: 1024
    disk_mb: 512
    episode_timeout_s: 120.0
  network:
    mode: no-network
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [simulation, tool-use]
  execution:
    kind: openenv_ws
    probe_path: validation/runtime.json
    dockerfile: Dockerfile
