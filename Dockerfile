FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/council \
    && /opt/council/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.13-slim
RUN useradd --uid 10001 --home-dir /data --no-create-home council \
    && install -d --owner council --group council --mode 700 /data
COPY --from=build /opt/council /opt/council
ENV PATH=/opt/council/bin:$PATH \
    COUNCIL_HOME=/data \
    COUNCIL_HOST=0.0.0.0 \
    COUNCIL_PORT=8400 \
    XDG_CACHE_HOME=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8400
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['COUNCIL_PORT']), timeout=8); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["council"]
CMD ["serve"]
