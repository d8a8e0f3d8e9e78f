FROM gcr.io/oss-fuzz-base/base-builder
COPY . $SRC/fencepost
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/fencepost
