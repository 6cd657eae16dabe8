# The API, the workers and the operator's commands. From the repository's root:
#   docker build -f infra/Dockerfile -t knowtree:0.1.0 .
FROM python:3.11.14-slim-bookworm

ENV PATH=/opt/knowtree/bin:$PATH \
    HF_HOME=/opt/knowtree/models \
    XDG_CACHE_HOME=/opt/knowtree/cache \
    HF_HUB_DISABLE_TELEMETRY=1 \
    PIP_NO_CACHE_DIR=1
WORKDIR /src

# PyPI's torch brings gigabytes of CUDA, which only the pool needs.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt ./
RUN python -m venv /opt/knowtree \
    && pip install --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} --constraint constraints.txt torch

COPY pyproject.toml README.md ./
COPY knowtree knowtree
RUN pip install --constraint constraints.txt .

# Trying the built-in models fetches them, so that no container needs the hub or a disk to write to.
RUN KNOWTREE_HOME=/src/home knowtree doctor && rm -r /src/home && chmod -R a+rX $HF_HOME $XDG_CACHE_HOME

RUN useradd --uid 10001 --home-dir /tmp --no-create-home knowtree
USER 10001
# torch would start a thread for each of the node's cores, whatever the container may use.
ENV HF_HUB_OFFLINE=1 OMP_NUM_THREADS=1
WORKDIR /tmp
EXPOSE 8470 9470
ENTRYPOINT ["knowtree"]
CMD ["serve", "--host", "0.0.0.0"]
