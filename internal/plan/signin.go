package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/totp"
)

func totpOf(in *v1alpha1.Input) *v1alpha1.TOTPSource {
	if in.ValueFrom == nil {
		return nil
	}
	return in.ValueFrom.TOTP
}

func (p *problems) totp(at *field.Path, source *v1alpha1.TOTPSource) {
	if source == nil {
		return
	}
	if countTrue(source.SecretKeyRef != nil, source.ItemKey != "") != 1 {
		p.invalid(at, "give exactly one of secretKeyRef and itemKey")
	}
	p.keyRef(at.Child("secretKeyRef"), source.SecretKeyRef)
}

func (p *problems) profile(at *field.Path, a *v1alpha1.Automation) {
	profile := a.Spec.Profile
	if profile == nil {
		return
	}
	if p.length(at.Child("key"), profile.Key, 1024) && strings.TrimSpace(profile.Key) == "" {
		p.add(field.Required(at.Child("key"), `name the account, as in "{{ username }}"`))
	}
	if seed := profile.Seed; seed != nil {
		if countTrue(seed.SecretKeyRef != nil, seed.ItemKey != "", seed.Path != "") != 1 {
			p.invalid(at.Child("seed"), "give exactly one of secretKeyRef, itemKey and path")
		}
		if seed.ItemKey != "" && !overSecrets(a) {
			p.invalid(at.Child("seed", "itemKey"), "itemKey needs spec.forEach.secretSelector")
		}
		if seed.ItemKey == "" && (overSecrets(a) || script.Reads(script.ItemName, profile.Key)) {
			p.invalid(at.Child("seed"), "one seed would sign every item in to the same account; give each its own, with itemKey")
		}
		p.keyRef(at.Child("seed", "secretKeyRef"), seed.SecretKeyRef)
	}
}

// signInTemplates checks the profile's key, and keeps codes out of what is filled in once for a whole Run.
func (p *problems) signInTemplates(spec *v1alpha1.AutomationSpec, inputs []v1alpha1.AutomationInput) {
	key := field.NewPath("spec", "profile", "key")
	if spec.Profile != nil {
		p.check(key, script.CheckTemplate(spec.Profile.Key, scriptInputs(inputs)))
	}
	for i := range inputs {
		if name := inputs[i].Name; totpOf(&inputs[i].Input) == nil {
			continue
		} else if spec.Profile != nil && script.Reads(name, spec.Profile.Key) {
			p.invalid(key, "%s is a one-time code, so it cannot name an account", name)
		} else if script.Reads(name, slices.Collect(maps.Values(spec.Browser.Headers))) {
			p.invalid(field.NewPath("spec", "browser", "headers"), "%s is a one-time code, so only a step can use it", name)
		}
	}
}

// secretOrItem reads a key of the named Secret, or else of the item's.
func (r *resolver) secretOrItem(ctx context.Context, use string, ref *v1alpha1.KeyRef, itemKey string, byRun bool) (secret.Value, error) {
	if ref == nil {
		return r.itemSecret(ctx, use, itemKey)
	}
	object, err := r.inputSecret(ctx, use, ref.Name, byRun)
	if err != nil {
		return secret.Value{}, err
	}
	return bind(object, use, ref.Key, r.likelyOrigin())
}

// codeInput returns a secret that stands in for the codes, and keeps their seed aside for the Host.
func (r *resolver) codeInput(ctx context.Context, in *v1alpha1.AutomationInput, given *v1alpha1.Input, byRun bool) (value, error) {
	use, source := fmt.Sprintf("input %q", in.Name), totpOf(given)
	switch {
	case !in.Secret:
		return value{}, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s is not secret, so it cannot be a one-time code; declare it with secret: true in the Automation", use)
	case byRun && source.SecretKeyRef == nil:
		return value{}, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: a Run may give a seed only by totp.secretKeyRef", use)
	}
	v, err := r.secretOrItem(ctx, use, source.SecretKeyRef, source.ItemKey, byRun)
	if err != nil {
		return value{}, err
	}
	return r.seeded(in.Name, v)
}

func (r *resolver) seeded(name string, v secret.Value) (value, error) {
	seed, err := totp.Parse(v.Text)
	if err != nil {
		return value{}, protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q does not have the seed of one-time codes: %v", name, err)
	}
	if r.seeds == nil {
		r.seeds = map[string]totp.Seed{}
	}
	r.seeds[name] = seed
	return value{secret: &secret.Value{Name: name, Text: "code-not-yet-made-" + hash(name), Origins: v.Origins}}, nil
}

// fillAccount comes once the Work has its inputs.
func (r *resolver) fillAccount(ctx context.Context, work *protocol.Work) error {
	work.Account.Seeds = r.seeds
	profile := r.Automation.Spec.Profile
	if profile == nil {
		return nil
	}
	scope, err := script.NewScope(work.Inputs, work.Secrets, r.Now)
	var key script.Text
	if err == nil {
		key, err = scope.Expand(profile.Key)
	}
	if err != nil {
		return protocol.Fail(v1alpha1.ReasonInvalidInput, "spec.profile.key: %v", err)
	} else if strings.TrimSpace(key.Value) == "" {
		return protocol.Fail(v1alpha1.ReasonInvalidInput, "spec.profile.key is empty with these inputs, so it would stand for every account; give it a value")
	}
	if profile.Seed != nil && r.Run != nil {
		for _, in := range r.Run.Spec.Inputs {
			if script.Reads(in.Name, profile.Key) {
				return protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q names the account, and spec.profile.seed is one account's; a Run cannot give another", in.Name)
			}
		}
	}
	// No item gets another's sign-in, whatever the key leaves out.
	work.Account.ProfileKey = protocol.Hash(work.Item, key.Value)
	work.Account.ProfileSeed, err = r.profileSeed(ctx)
	return err
}

// profileSeed is nil if there is none, or if it is each item's own and there is no Run.
func (r *resolver) profileSeed(ctx context.Context) (*protocol.Profile, error) {
	const use = "spec.profile.seed"
	profile := r.Automation.Spec.Profile
	if profile == nil || profile.Seed == nil || profile.Seed.ItemKey != "" && r.Run == nil {
		return nil, nil
	}
	var file []byte
	var origins *origin.Set
	var err error
	switch source := profile.Seed; {
	case source.Path == "":
		v, err := r.secretOrItem(ctx, use, source.SecretKeyRef, source.ItemKey, false)
		if err != nil {
			return nil, err
		}
		file, origins = []byte(v.Text), &v.Origins
	case r.ReadLocal == nil:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: a path works only with rote run; on a cluster, keep the file in a Secret", use)
	default:
		if file, err = r.ReadLocal(source.Path, protocol.MaxProfileBytes+1); err != nil {
			return nil, protocol.Fail(v1alpha1.ReasonFileNotFound, "%s: %v; give the path of a file that you can read", use, err)
		}
	}
	seed, err := protocol.ParseProfile(file)
	if err != nil {
		return nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: %v", use, err)
	}
	if origins != nil {
		seed = seed.Within(*origins)
	}
	return seed, nil
}
