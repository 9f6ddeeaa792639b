  containerStatuses:
  - image: Registry.example/Web:1
    name: web
    ready: false
    restartCount: 0
    state:
      waiting:
        message: 'Failed to apply default image tag "Registry.example/Web:1": couldn''t parse image reference "Registry.example/Web:1": invalid reference format: repository name must be lowercase'
        reason: InvalidImageName
