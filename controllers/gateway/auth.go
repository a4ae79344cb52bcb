package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const minNonce = 16

// caller is a process in a pod, and the Run that it says it works on.
type caller struct {
	run         client.ObjectKey
	pod, podUID string
	nonceDigest string
}

func (s *Server) authenticate(ctx context.Context, r *http.Request) (caller, error) {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	run, nonce := r.Header.Get(protocol.HeaderRun), r.Header.Get(protocol.HeaderNonce)
	named := r.URL.Path == protocol.PathNext || len(validation.IsDNS1123Subdomain(run)) == 0
	if !ok || token == "" || len(nonce) < minNonce || !named {
		return caller{}, refuse(http.StatusUnauthorized, "the call needs a token, a Run's name and a nonce")
	}
	review, err := s.review(ctx, token)
	if err != nil {
		return caller{}, err
	}
	user := review.User
	account, isAccount := strings.CutPrefix(user.Username, "system:serviceaccount:")
	namespace, _, _ := strings.Cut(account, ":")
	pod, uid := user.Extra["authentication.kubernetes.io/pod-name"], user.Extra["authentication.kubernetes.io/pod-uid"]
	if !review.Authenticated || !slices.Contains(review.Audiences, protocol.Audience) || !isAccount || len(pod) != 1 || len(uid) != 1 {
		return caller{}, refuse(http.StatusUnauthorized, "the token is not that of a live pod, for the audience %s", protocol.Audience)
	}
	if err := s.serves(namespace); err != nil {
		return caller{}, err
	}
	return caller{run: client.ObjectKey{Namespace: namespace, Name: run}, pod: pod[0], podUID: uid[0], nonceDigest: digestOf(nonce)}, nil
}

func digestOf(secret string) string {
	digest := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(digest[:])
}

func (s *Server) serves(namespace string) error {
	if len(s.Namespaces) > 0 && !slices.Contains(s.Namespaces, namespace) {
		return refuse(http.StatusForbidden, "Rote does not serve the namespace %s; its chart lists those that it does, in the value namespaces", namespace)
	}
	return nil
}

// holds reports whether the caller is the very process that claimed the Run.
func (c caller) holds(run *v1alpha1.Run) bool {
	claim := run.Status.Runner
	return claim != nil && claim.PodUID == c.podUID && claim.NonceDigest == c.nonceDigest
}

// mayClaim checks the chain of owners: the caller's pod, the attempt's Job, the Run.
func (s *Server) mayClaim(ctx context.Context, who caller, run *v1alpha1.Run) error {
	stranger := refuse(http.StatusForbidden, "pod %s is not the runner of Run %s", who.pod, run.Name)
	if run.Status.Attempt == nil {
		return stranger
	}
	if run.Status.RetryTime != nil {
		return refuse(http.StatusGone, "attempt %d of Run %s has been revoked", run.Status.Attempt.Number, run.Name)
	}
	var pod corev1.Pod
	var job batchv1.Job
	for name, object := range map[string]client.Object{who.pod: &pod, run.Status.Attempt.Job: &job} {
		if err := s.vouching(ctx, run.Namespace, name, object, stranger); err != nil {
			return err
		}
	}
	if string(pod.UID) != who.podUID || !metav1.IsControlledBy(&pod, &job) || (run.Status.Attempt.Turn == 0 && !metav1.IsControlledBy(&job, run)) {
		return stranger
	}
	if pod.DeletionTimestamp != nil {
		return refuse(http.StatusGone, "pod %s is being deleted", pod.Name)
	}
	if run.Status.Attempt.Turn > 0 {
		return s.checkSeat(ctx, who, run, &job, stranger)
	}
	return nil
}

// vouching reads a link in a caller's chain of owners. If it is missing, the caller is a stranger.
func (s *Server) vouching(ctx context.Context, namespace, name string, object client.Object, stranger error) error {
	err := s.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
	if apierrors.IsNotFound(err) {
		return stranger
	}
	return err
}
