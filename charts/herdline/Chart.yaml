apiVersion: v2
name: herdline
description: An open platform for precision livestock farming
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [livestock, sensors, kafka, ray, kserve]
