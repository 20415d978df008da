# Untested: this image has never been built. See docs/server.md.
FROM python:3.12-slim
RUN pip install --no-cache-dir torch --index-url https://download.pytorch.org/whl/cpu
COPY . /source
RUN pip install --no-cache-dir /source \
    && useradd --create-home maillon \
    && install -d -o maillon /data
USER maillon
VOLUME /data
EXPOSE 5050
# The server refuses to start on this host unless MAILLON_SECRET is set.
CMD ["maillon", "serve", "--host", "0.0.0.0", "--data-dir", "/data"]
