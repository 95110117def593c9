opsmith_module(board GLUE USES base)
opsmith_share(board_job.sh ../../scripts/board_job.sh)
