#!/bin/sh
# Brings a student's copy up to the image $1. It replaces gpulab's own files in /opt/gpulab and the files
# named gpulab* that lead there, and nothing else. Cut off at any point, it can be run again.
# Written by gpulab. The next run of the playbook undoes any edit.
set -eu
stage=/opt/.gpulab-update
rm -rf "$stage"
mkdir -m 700 "$stage"
trap 'rm -rf "$stage"' EXIT
tar --extract --file "$1" --directory "$stage" --numeric-owner --warning=no-unknown-keyword \
    --checkpoint=10000 --checkpoint-action=dot ./opt/gpulab ./usr/local ./etc/profile.d
echo
(cd "$(dirname "$0")" && python3 -B -m gpulab_host.wsl_update "$stage/opt/gpulab" /opt/gpulab)
rm -f /etc/profile.d/gpulab-proxy.sh /usr/local/share/ca-certificates/gpulab.crt
for folder in /usr/local/bin /usr/local/share/jupyter/kernels /usr/local/share/ca-certificates /etc/profile.d; do
    # The links to an environment that the image no longer has.
    [ ! -d "$folder" ] || find "$folder" -maxdepth 1 -name 'gpulab*' -lname '/opt/gpulab/*' -xtype l -delete
    for file in "$stage$folder"/gpulab*; do
        if [ -e "$file" ] || [ -L "$file" ]; then
            mkdir -p "$folder"
            mv -fT "$file" "$folder/${file##*/}"
        fi
    done
done
update-ca-certificates --fresh >/dev/null 2>&1
