apiVersion: v2
name: castellan
description: A Kubernetes operator for Apache Kafka with which no topic is lost by accident and no deleted topic comes back.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.29.0-0"
keywords: [kafka, operator, kraft]
