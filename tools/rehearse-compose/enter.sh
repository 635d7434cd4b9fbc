# Runs a command in an image's folder, which uses this machine's /usr and /etc.
# enter.sh ROOT HOSTNAME UID:GID [ro|rw SOURCE TARGET]... -- COMMAND...
set -eu
root=$1 user=$3
hostname "$2"
shift 3

mkdir -p "$root/app" "$root/dev" "$root/tmp"
for link in bin sbin lib lib64; do [ -L "$root/$link" ] || ln -s "usr/$link" "$root/$link"; done
mount --rbind /dev "$root/dev"
mount -t tmpfs tmpfs "$root/tmp"

set -- ro /usr /usr ro /etc /etc rw /proc /proc "$@"
while [ "$1" != -- ]; do
  if [ -d "$2" ]; then mkdir -p "$root$3"; else [ -e "$root$3" ] || install -D /dev/null "$root$3"; fi
  mount --rbind -o "$1" "$2" "$root$3"
  shift 3
done
shift
exec chroot "$root" env -C /app \
  setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups --no-new-privs "$@"
