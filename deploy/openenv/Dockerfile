# OpenEnv builds from this folder alone, so first put Backburn's wheel in it. From the checkout:
#   pip wheel --no-deps --wheel-dir deploy/openenv .
FROM python:3.11-slim

# rasterio's wheel needs libexpat.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 \
    && rm -rf /var/lib/apt/lists/*
COPY backburn-*.whl /opt/
RUN pip install --no-cache-dir "$(ls /opt/backburn-*.whl)[agents]"

# Compile the fire kernel now, so that a container starts in seconds.
RUN NUMBA_CACHE_DIR=/opt/kernel python -c \
    "import gymnasium; gymnasium.make('backburn:backburn/Wildfire-Hard-v0', actions='text').reset()" \
    && chmod -R a+rX /opt/kernel

USER 65532:65532
WORKDIR /tmp
ENV NUMBA_CACHE_DIR=/tmp/kernel
EXPOSE 8000
HEALTHCHECK --start-period=120s CMD ["python", "-c", \
    "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

# The kernel's cache must be writable, and OpenEnv's sandbox can write only in /tmp.
# Its tooling sends no token. If BACKBURN_TOKEN is set, it is demanded all the same.
ENTRYPOINT ["sh", "-c", \
    "cp -RT /opt/kernel /tmp/kernel && exec backburn serve --host 0.0.0.0 --allow-anyone \"$@\"", "sh"]
