# shellcheck shell=bash
# The throwaway cluster, where no Docker engine runs: etcd, the control plane, a kubelet,
# kube-proxy, containerd and DNS, in a network namespace with no route out. The host's own
# network is untouched, and nothing on it can reach the cluster.

# Short, since it holds sockets.
STATE=/var/tmp/rote-cluster
NETNS=rote
NODE_IP=10.244.0.1
export KUBECONFIG=$STATE/kubeconfig

inside() { nsenter --net=/run/netns/$NETNS "$@"; }
ctr_() { ctr --address $STATE/containerd.sock --namespace k8s.io "$@"; }
is_up() { [[ -e /run/netns/$NETNS && -e $STATE/ready && -n $(ip netns pids $NETNS) ]]; }

spawn() {
  setsid nsenter --net=/run/netns/$NETNS "$@" </dev/null >"$STATE/log/$(basename "$1").log" 2>&1 &
}

await() {
  local deadline=$((SECONDS + 180))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { tail -n 5 $STATE/log/*.log >&2; die "the cluster did not start: timed out on: $*"; }
    sleep 0.25
  done
}

need_programs() {
  local program
  if [[ $EUID != 0 ]] || ! have apt-get; then
    die "the throwaway cluster needs a running Docker engine, or else root on Debian. Start Docker, and try again."
  fi
  for program in containerd runc iptables ip mmdebstrap buildah dnsmasq openssl /usr/lib/cni/bridge; do
    have $program || from_debian containerd runc containernetworking-plugins iptables iproute2 mmdebstrap buildah \
      dnsmasq-base openssl || die "$program is missing, and Debian's packages could not be installed"
  done
  if ! { from_conda "kubernetes-server=$KUBERNETES_VERSION" kube-apiserver kube-controller-manager kube-scheduler &&
    from_conda "kubernetes-node=$KUBERNETES_VERSION" kubelet kube-proxy &&
    from_conda "kubernetes-client=$KUBERNETES_VERSION" kubectl && from_conda etcd=3 etcd; }; then
    die "with no Docker engine, Kubernetes comes from conda-forge. Install micromamba, or start Docker."
  fi
}

write_config() {
  local token
  token=$(openssl rand -hex 16)
  quietly openssl genrsa -out $STATE/sa.key 2048
  quietly openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=rote \
    -addext "subjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.96.0.1,DNS:kubernetes.default.svc" \
    -keyout $STATE/tls.key -out $STATE/tls.crt
  echo "$token,admin,admin,system:masters" >$STATE/tokens.csv
  install -m 600 /dev/stdin "$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
clusters: [{name: rote, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $STATE/tls.crt}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: rote, context: {cluster: rote, user: admin}}]
current-context: rote
YAML
  cat >$STATE/cni/10-bridge.conflist <<JSON
{"cniVersion": "0.4.0", "name": "$NETNS", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
 "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "dataDir": "$STATE/ipam"}}]}
JSON
  # restrict_oom_score_adj: without CAP_SYS_RESOURCE, runc cannot lower a pod's OOM score.
  cat >$STATE/containerd.toml <<TOML
version = 2
root = "$STATE/containerd"
state = "$STATE/containerd-run"
grpc.address = "$STATE/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/rote-pause:dev"
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$STATE/cni" }
TOML
  # The kubelet's own API takes anyone, so it listens where no pod can reach it.
  cat >$STATE/kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix://$STATE/containerd.sock
podLogsDir: $STATE/log/pods
cgroupDriver: cgroupfs
cgroupRoot: /
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
resolvConf: ""
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
YAML
}

# With no provisioner, one volume stands ready for the claim of the chart's SeaweedFS.
create_volume() {
  quietly inside kubectl create -f - <<YAML
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  local: {path: $STATE/volume}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]
YAML
}

cluster_up() {
  need_programs
  cluster_down
  build pause
  say "starting a cluster in the network namespace $NETNS"
  mkdir -m 711 $STATE
  mkdir -p $STATE/{log/pods,cni,hosts,loaded,volume}
  ip netns add $NETNS
  inside ip link set lo up
  inside ip link add cni0 type bridge
  # A bridge with no address of its own takes a pod's, and changes it when that pod ends.
  inside ip link set cni0 address 02:00:0a:f4:00:01 up
  inside ip addr add $NODE_IP/24 dev cni0
  inside ip route add 10.96.0.0/16 dev cni0
  inside sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
  (umask 077 && write_config)

  spawn containerd --config $STATE/containerd.toml
  spawn etcd --data-dir $STATE/etcd
  spawn kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $NODE_IP \
    --tls-cert-file $STATE/tls.crt --tls-private-key-file $STATE/tls.key \
    --token-auth-file $STATE/tokens.csv --authorization-mode RBAC \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --service-cluster-ip-range 10.96.0.0/16 --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file $STATE/sa.key --service-account-signing-key-file $STATE/sa.key \
    --kubelet-preferred-address-types Hostname
  await ctr_ version
  load_image pause
  await inside kubectl get --raw /readyz
  spawn kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
    --service-account-private-key-file $STATE/sa.key --root-ca-file $STATE/tls.crt
  spawn kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
  spawn kubelet --config $STATE/kubelet.yaml --kubeconfig "$KUBECONFIG" --root-dir $STATE/kubelet \
    --cert-dir $STATE/kubelet/pki --hostname-override localhost --node-ip $NODE_IP
  spawn kube-proxy --kubeconfig "$KUBECONFIG" --hostname-override localhost --cluster-cidr 10.244.0.0/24 \
    --conntrack-max-per-core 0 --oom-score-adj 0
  spawn dnsmasq --keep-in-foreground --conf-file=/dev/null --pid-file= --log-facility=- --user=root \
    --no-resolv --no-hosts --local=/#/ --hostsdir=$STATE/hosts
  spawn "$ROOT/hack/cluster/service-names.sh" $STATE/hosts
  create_volume
  await inside kubectl wait --for condition=Ready node/localhost --timeout 5s
  await inside kubectl get serviceaccount default
  touch $STATE/ready
}

is_empty() { [[ -z $(ip netns pids $NETNS) ]]; }

# Only the processes in the cluster's own namespace are ended.
cluster_down() {
  local pid task result
  [[ -e /run/netns/$NETNS || -d $STATE ]] || return 0
  [[ $EUID == 0 ]] || die "root started this cluster, so only root can remove it"
  rm -f $STATE/ready
  if [[ -e /run/netns/$NETNS ]]; then
    [[ $(ip netns identify) != "$NETNS" ]] || die "leave the shell that hack/cluster.sh exec started, then remove the cluster"
    # The control plane goes first, or the kubelet would restart the pods that are being removed.
    for pid in $(ip netns pids $NETNS); do
      [[ $(cat "/proc/$pid/comm" 2>/dev/null) == containerd* ]] || kill -9 "$pid" 2>/dev/null || true
    done
    for task in $(ctr_ tasks list -q 2>/dev/null); do ctr_ tasks rm -f "$task" >/dev/null 2>&1 || true; done
    ip netns pids $NETNS | xargs -r kill -9 2>/dev/null || true
    await is_empty
    ip netns del $NETNS
  fi
  for result in "/var/lib/cni/results/$NETNS"-*; do
    [[ -f $result ]] || continue
    grep -o 'cni-[0-9a-f-]\{36\}' "$result" | sort -u | xargs -r -n1 ip netns del 2>/dev/null || true
    rm -f "$result" "/var/lib/cni/results/cni-loopback-$(basename "$result" | cut -d- -f2)-lo"
  done
  awk -v root=$STATE/ 'index($2, root) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r -n1 umount -l 2>/dev/null || true
  rm -rf --one-file-system $STATE
  prune_images
}

cluster_exec() {
  export ROTE_CLUSTER_HOST=$NODE_IP
  exec nsenter --net=/run/netns/$NETNS "$@"
}
