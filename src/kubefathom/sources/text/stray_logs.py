"""What gives away a log line that was pasted with no command and no pod."""

from kubefathom.platforms.messages import Message

QUOTED_LAST_WORDS = Message(
    r"\bF\d{4} \d\d:\d\d:\d\d\.\d+ |\bstandard_init_linux\.go:\d+: |\bexec /\S+: (?:exec format error|no such file)",
    "it dies with `F0412 09:14:02.118291       1 main.go:71] cannot reach the database` every time",
    "the log has one line: exec /app/server: exec format error",
)
AUTOSCALER_SOURCE = Message(
    r" (?:aws_cloud_provider|aws_manager|auto_scaling_groups|static_autoscaler|cloud_provider_builder)\.go:\d+\]"
    r"|\] Cluster Autoscaler \d",
    "F0412 09:14:02.118291       1 aws_cloud_provider.go:330] Failed to create AWS Manager",
    "I0412 09:14:01.000000       1 main.go:566] Cluster Autoscaler 1.31.0",
)
