#!/busybox sh
# The guest's first process. It runs /command in the host's files, and gives its status on the second serial port.
/busybox mkdir /bin /host
/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/shm
ulimit -l unlimited
# Scratch files go to /dev/shm, since the repository may be under /tmp.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/dev/shm
chroot /host sh -ec '
  ip link set lo up
  ip link add d0 type dummy
  ip address add 192.0.2.1/24 dev d0
  ip link set d0 up
  rdma link add rxe0 type rxe netdev d0
  xargs -0 env' </command
echo $? >/host/dev/ttyS1
poweroff -f
