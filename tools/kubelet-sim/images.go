package main

import (
	"context"
	"errors"
	"strings"
	"time"

	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	critest "k8s.io/cri-api/pkg/apis/testing"
)

// Admission gives these prefixes to the images that a node lacks.
const (
	missingImage = "missing/" // It cannot be pulled until the fix.
	slowImage    = "slow/"    // Its pull takes the case's firstPull.
)

// scriptedImages is one kubelet's connection to its host's images.
type scriptedImages struct {
	*critest.FakeImageService
	host *host
	link *link
}

func (s scriptedImages) ImageStatus(_ context.Context, image *cri.ImageSpec, _ bool) (*cri.ImageStatusResponse, error) {
	_, pulled := s.host.pulled.Load(image.Image)
	if !pulled && (strings.HasPrefix(image.Image, missingImage) || strings.HasPrefix(image.Image, slowImage)) {
		return &cri.ImageStatusResponse{}, nil
	}
	return &cri.ImageStatusResponse{Image: &cri.Image{Id: image.Image, RepoTags: []string{image.Image}}}, nil
}

func (s scriptedImages) PullImage(_ context.Context, image *cri.ImageSpec, _ *cri.AuthConfig, pod *cri.PodSandboxConfig) (string, error) {
	s.link.pass()
	in := s.host.journal.instance(pod.Metadata.Namespace)
	if strings.HasPrefix(image.Image, slowImage) {
		time.Sleep(seconds(in.FirstPull))
	} else {
		pause(s.host.latency.Pull)
	}
	if strings.HasPrefix(image.Image, missingImage) && !in.isFixed() {
		s.host.journal.write(pod.Metadata.Namespace, "failed-pull", record{"pod": pod.Metadata.Name, "image": image.Image})
		return "", errors.New("image not found")
	}
	s.host.pulled.Store(image.Image, true)
	return image.Image, nil
}
