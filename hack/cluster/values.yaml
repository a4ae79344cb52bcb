# The chart's values on the throwaway cluster, whose images are loaded and never pulled.
seaweedfs:
  enabled: true
  image: {repository: localhost/rote-seaweedfs, tag: dev}
