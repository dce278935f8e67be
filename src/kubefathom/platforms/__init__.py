"""What is known of Kubernetes components, Fargate, EBS, kops, node groups, IAM and the log router."""
