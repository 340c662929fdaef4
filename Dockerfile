# One image for hosts with and without a GPU: PyTorch brings its own CUDA libraries.
FROM python:3.11-slim-bookworm

# The `fan` extra imports OpenCV, which links to these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/microexpr
ENV PATH=/opt/microexpr/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    MICROEXPR_DATA_DIR=/data \
    MICROEXPR_WEIGHTS_DIR=/opt/microexpr/weights \
    TORCH_HOME=/data/torch

# Most of the image's size, in a layer that a change to the source leaves alone.
COPY requirements.lock .
RUN python -m venv venv && pip install --constraint requirements.lock pip torch

COPY . source
RUN pip install --constraint requirements.lock --build-constraint requirements.lock "./source[fan]" \
    && microexpr weights

# The service can write to its data, and not to its code.
RUN useradd --uid 10001 --create-home microexpr \
    && install --directory --owner microexpr --mode 700 /data
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["microexpr"]
CMD ["serve", "--host", "0.0.0.0"]
