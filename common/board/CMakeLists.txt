opsmith_module(board USES base)
opsmith_share(board_job.sh ../../scripts/board_job.sh)
