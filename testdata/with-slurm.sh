#!/usr/bin/env bash
# with-slurm.sh DIR SCRIPT starts a Slurm cluster of one node, gpu001, with its
# state in DIR, and runs the bash SCRIPT there. Run it as root in new network,
# UTS, mount and PID namespaces: the daemons then see only a loopback of their
# own, and end with the script. DIR/more.conf may add partitions, GPUs,
# and nodes with ports of their own, each of which gets a slurmd.
set -euo pipefail

dir=$1
mkdir -p "$dir"
ip link set lo up
# Without a second address getaddrinfo's AI_ADDRCONFIG finds nothing.
ip address add 127.0.0.2/8 dev lo
hostname gpu001
echo "127.0.0.1 localhost gpu001" >"$dir/hosts"
mount --bind "$dir/hosts" /etc/hosts

export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=gpu001
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
ReturnToService=2
StateSaveLocation=$dir
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/ctld.pid
SlurmdPidFile=$dir/%n.pid
$(cat "$dir/more.conf" 2>/dev/null)
NodeName=gpu001 CPUs=1
PartitionName=all Nodes=gpu001 Default=YES
CONF
slurmctld -D >"$dir/ctld.log" 2>&1 &
for node in $(sed -n 's/^NodeName=\([a-z0-9]*\) .*/\1/p' "$SLURM_CONF"); do
	mkdir -p "$dir/$node"
	slurmd -D -N "$node" >"$dir/$node.log" 2>&1 &
done

while [ $SECONDS -lt 60 ]; do
	if [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; then
		exec bash -c "$2"
	fi
	sleep 0.2
done
cat "$dir"/*.log >&2
exit 1
