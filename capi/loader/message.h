/* The size of the buffer that Go writes a failure's message to, with its terminator. */
#define GRIDPRESS_MESSAGE_SIZE 2048
