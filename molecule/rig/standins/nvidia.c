/* Stand-in for NVIDIA's kernel module. It does nothing, and DKMS builds it in seconds. */
#include <linux/module.h>

MODULE_DESCRIPTION("Stand-in for NVIDIA's module");
MODULE_LICENSE("@LICENCE@");
MODULE_VERSION("@VERSION@");
