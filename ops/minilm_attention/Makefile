include ../../common/op.mk
