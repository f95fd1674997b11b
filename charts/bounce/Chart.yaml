apiVersion: v2
name: bounce
description: Live global illumination in a browser, path-traced by as many pods as you ask for
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
keywords: [rendering, path-tracing, gltf]
