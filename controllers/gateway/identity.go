package gateway

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/internal/protocol"
)

// +kubebuilder:rbac:groups="",namespace=system,resources=secrets,verbs=get;create
// +kubebuilder:rbac:groups="",namespace=system,resources=services,verbs=get

// Identity is how runners find the gateway, and know that it is the gateway.
type Identity struct {
	Certificate tls.Certificate
	reader      client.Reader
	service     client.ObjectKey
	name, ca    string
}

// LoadIdentity reads the certificate from a Secret beside the gateway's Service. If the Secret is
// absent it makes one; of replicas that race, one wins and the others read its certificate.
func LoadIdentity(ctx context.Context, c client.Client, service client.ObjectKey, secretName string) (*Identity, error) {
	id := &Identity{reader: c, service: service, name: service.Name + "." + service.Namespace + ".svc"}
	key, secret := client.ObjectKey{Namespace: service.Namespace, Name: secretName}, &corev1.Secret{}
	err := c.Get(ctx, key, secret)
	if apierrors.IsNotFound(err) {
		if secret, err = selfSigned(key, id.name); err == nil {
			err = c.Create(ctx, secret)
		}
		if apierrors.IsAlreadyExists(err) {
			secret = &corev1.Secret{}
			err = c.Get(ctx, key, secret)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the gateway's certificate, in Secret %s: %w", key, err)
	}
	id.Certificate, err = tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err == nil {
		// Runners trust exactly this certificate, so who issued it does not matter.
		roots := x509.NewCertPool()
		roots.AddCert(id.Certificate.Leaf)
		_, err = id.Certificate.Leaf.Verify(x509.VerifyOptions{DNSName: id.name, Roots: roots})
	}
	if err != nil {
		return nil, fmt.Errorf("the Secret %s holds no usable certificate for %s (%w); delete it, and the manager makes a new one", key, id.name, err)
	}
	id.ca = string(encode("CERTIFICATE", id.Certificate.Leaf.Raw))
	return id, nil
}

// Endpoint gives the Service's cluster IP, so that a runner needs no DNS to reach it.
func (id *Identity) Endpoint(ctx context.Context) (protocol.Endpoint, error) {
	var service corev1.Service
	if err := id.reader.Get(ctx, id.service, &service); err != nil {
		return protocol.Endpoint{}, fmt.Errorf("the gateway's Service %s cannot be read (%w); check the manager's --gateway-service", id.service, err)
	}
	port := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == 8443 || p.Port == 443 })
	if port < 0 || net.ParseIP(service.Spec.ClusterIP) == nil {
		return protocol.Endpoint{}, fmt.Errorf("the gateway's Service %s needs a cluster IP, and the port 8443 or 443", id.service)
	}
	address := net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(service.Spec.Ports[port].Port)))
	return protocol.Endpoint{URL: "https://" + address, Name: id.name, CA: id.ca}, nil
}

func selfSigned(key client.ObjectKey, name string) (*corev1.Secret, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "rote-gateway"}, DNSNames: []string{name},
		NotBefore: now.Add(-24 * time.Hour), NotAfter: now.AddDate(20, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return nil, err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: encode("CERTIFICATE", certificate), corev1.TLSPrivateKeyKey: encode("PRIVATE KEY", encoded)},
	}, nil
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}
