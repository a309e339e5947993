# llama.cpp is compiled for the processor that builds this image, so build it where it will run.
FROM python:3.11-slim-bookworm

# The compiler stays in the image, since ajar compiles its own kernels at the first start.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 ajar \
    && install -d -o ajar -g ajar -m 700 /data

WORKDIR /opt/ajar
COPY . .
# pip's cache keeps llama.cpp's wheel, so an upgrade does not compile it again.
RUN --mount=type=cache,target=/root/.cache/pip \
    python scripts/install.py && python -m compileall -qq -j 0 . src/ajar/*/

ENV PATH=/opt/ajar/.venv/bin:$PATH AJAR_HOME=/data/house AJAR_CACHE=/data/cache
USER ajar
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=10m --timeout=2m --start-period=2m CMD ["ajar", "doctor"]
ENTRYPOINT ["tini", "-g", "--"]
# Docker restarts at once, and 1,000 logins in a day make Discord reset the token.
# The trap has the shell wait until the house has stopped.
CMD ["sh", "-c", "trap : TERM INT; ajar run || { sleep 120; exit 1; }"]
