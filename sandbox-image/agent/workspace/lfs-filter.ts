// Stands in for git-lfs, which a sandbox has no use for beyond this: trees hold pointers, and files hold contents.
import { LFS_STORE, MAX_POINTER_BYTES, POINTER_HEADER } from "../../../protocol/lfs.ts";

const READ_INPUT = `set -e; [ -d ${LFS_STORE} ] || mkdir -p ${LFS_STORE}; input=${LFS_STORE}/input.$$
trap 'rm -f $input' EXIT; cat > $input; size=$(wc -c < $input); oid=
if [ $size -le ${MAX_POINTER_BYTES} ] && { read -r header && read -r key id; } < $input; then
  case "$header $key" in "${POINTER_HEADER}"*" oid") oid=$(echo "$id" | cut -c 8-71 | tr -cd 0-9a-f) ;; esac
fi`;

/** Stores a file's content and prints its pointer. As in git-lfs, a pointer or an empty file stays as it is. */
export const CLEAN = `${READ_INPUT}
if [ $size = 0 ] || [ -n "$oid" ]; then cat $input; exit; fi
sum=$(sha256sum < $input); oid=$(echo "$sum" | cut -c -64)
[ -f ${LFS_STORE}/$oid ] || mv $input ${LFS_STORE}/$oid
echo "${POINTER_HEADER}"; echo "oid sha256:$oid"; echo "size $size"`;

/** Prints a pointer's content if it is here, and anything else as it is. */
const SMUDGE = `${READ_INPUT}
if [ -f ${LFS_STORE}/$oid ]; then cat ${LFS_STORE}/$oid; else cat $input; fi`;

export const LFS_FILTER = { "filter.lfs.clean": CLEAN, "filter.lfs.smudge": SMUDGE, "filter.lfs.required": "true" };
