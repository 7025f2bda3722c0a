# Takes a static kgo from the build context. The base brings a shell for scripts, and the public certificate authorities.
ARG BASE=alpine:3
FROM $BASE
COPY kgo /usr/local/bin/kgo
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/kgo"]
