"""What is known of IAM and EBS, and what AWS answered."""
