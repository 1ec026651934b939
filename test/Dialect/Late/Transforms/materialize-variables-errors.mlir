// RUN: latebind-opt %s -late-materialize-variables -split-input-file -verify-diagnostics

// expected-error @+1 {{variable 'v' has no static shape}}
late.global @"/v" : tensor<?xf32> init(#late.zeros)

// -----

// expected-error @+1 {{the variables take more than the limit of 16 GiB}}
late.global @"/v" : tensor<1000000x1000000xf32> init(#late.zeros)

// -----

// expected-error @+1 {{cannot initialize 'v': its initializer draws floats, and it holds 'i32'}}
late.global @"/v" : tensor<2xi32> init(#late.normal<0.0, 1.0>)

// -----

// expected-error @+1 {{it has 1 elements, and 2 are given}}
late.global @"/v" : tensor<1xf32> init(#late.constant<dense<[1.0, 2.0]> : tensor<2xf32>>)

// -----

// expected-error @+1 {{floats are given, and it holds 'i32'}}
late.global @"/v" : tensor<1xi32> init(#late.constant<1.5>)

// -----

// expected-error @+1 {{-1 does not fit in 'ui64'}}
late.global @"/v" : tensor<1xui64> init(#late.constant<-1>)

// -----

// expected-error @+1 {{256 does not fit in 'ui8'}}
late.global @"/v" : tensor<1xui8> init(#late.constant<256>)

// -----

// expected-error @+1 {{its range is empty, or does not fit in 'ui8'}}
late.global @"/v" : tensor<1xui8> init(#late.uniform<-1.0, 1.0>)
