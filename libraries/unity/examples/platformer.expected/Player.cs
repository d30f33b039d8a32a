using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.SceneManagement;

namespace Platformer
{
    [DisallowMultipleComponent]
    [RequireComponent(typeof(Animator))]
    [RequireComponent(typeof(Rigidbody2D))]
    public class Player : MonoBehaviour
    {
        [Header("Movement")]
        [SerializeField, Range(0f, 20f)] private float speed = 6f;
        [SerializeField, Min(0f)] private float jumpForce = 12f;
        [SerializeField] private LayerMask ground;
        [SerializeField, Min(0f)] private float coins;
        private InputAction steer;
        private InputAction leap;
        private Animator _animator;
        private Rigidbody2D _body;

        public float Coins => coins;

        private void Awake()
        {
            _animator = GetComponent<Animator>();
            _body = GetComponent<Rigidbody2D>();
            steer = new InputAction("Steer", InputActionType.Value);
            steer.AddCompositeBinding("2DVector")
                .With("Up", "<Keyboard>/w")
                .With("Down", "<Keyboard>/s")
                .With("Left", "<Keyboard>/a")
                .With("Right", "<Keyboard>/d");
            steer.AddCompositeBinding("2DVector")
                .With("Up", "<Keyboard>/upArrow")
                .With("Down", "<Keyboard>/downArrow")
                .With("Left", "<Keyboard>/leftArrow")
                .With("Right", "<Keyboard>/rightArrow");
            steer.AddBinding("<Gamepad>/leftStick");
            leap = new InputAction("Leap", InputActionType.Button);
            leap.AddBinding("<Keyboard>/space");
            leap.AddBinding("<Gamepad>/buttonSouth");
        }

        private void OnEnable()
        {
            steer.Enable();
            leap.Enable();
        }

        private void Update()
        {
            if (leap.WasPressedThisFrame() && Physics2D.Raycast(transform.position, Vector2.down, 0.6f, ground))
            {
                _body.AddForce(Vector2.up * jumpForce, ForceMode2D.Impulse);
                _animator.SetTrigger("Jump");
            }
        }

        private void FixedUpdate()
        {
            Vector2 velocity = steer.ReadValue<Vector2>() * speed;
            _body.linearVelocity = new Vector2(velocity.x, _body.linearVelocity.y);
        }

        private void OnDisable()
        {
            steer.Disable();
            leap.Disable();
        }

        private void OnDestroy()
        {
            steer.Dispose();
            leap.Dispose();
        }

        private void OnTriggerEnter2D(Collider2D other)
        {
            if (other.gameObject.CompareTag("Exit"))
            {
                SceneManager.LoadScene("Level2");
            }
        }

        public void Collect(float amount)
        {
            coins = Mathf.Max(coins + amount, 0f);
        }
    }
}
